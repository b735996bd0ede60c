"""Names that every provider accepts, and that keep meaning the same tool."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256

from tools.common.values import to_json
from tools.registry import LEGAL_NAME

ILLEGAL = re.compile(r"[^A-Za-z0-9_-]")
STEM_LENGTH = 55  # leaves room for the hash within 64


def assign_names(
    owner: str, keys: Sequence[str], previous: Mapping[str, str], taken: Collection[str]
) -> dict[str, str]:
    """`owner_key` for each key, with a hash on the end where that is too long or ambiguous.

    Policies, schedules and waiting cards refer to tools by name, so a key keeps its previous one.
    """
    plain = {key: ILLEGAL.sub("_", f"{owner}_{key}") for key in keys}
    claims = Counter(plain.values())

    def name(key: str) -> str:
        wanted = plain[key]
        unambiguous = claims[wanted] == 1 or not ILLEGAL.search(key)
        if unambiguous and wanted not in taken and LEGAL_NAME.fullmatch(wanted):
            return wanted
        return f"{wanted[:STEM_LENGTH]}_{sha256(to_json([owner, key]).encode()).hexdigest()[:8]}"

    return {key: previous.get(key) or name(key) for key in keys}
