"""Ranking short texts against a few words, in English and Chinese, with no index to keep."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u3400-\u9fff]+")
ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|s|e|y)$")


@lru_cache(maxsize=8192)
def terms(text: str) -> Counter[str]:
    """Word stems, split at underscores and capitals; for Chinese, characters and their pairs."""
    found: Counter[str] = Counter()
    for word in WORD.findall(text):
        if word.isascii():
            found[ENDING.sub("", word.lower())] += 1
        else:
            found.update([*word, *(word[at : at + 2] for at in range(len(word) - 1))])
    return found


def best_matches(words: str, candidates: Sequence[tuple[T, str]], limit: int) -> list[T]:
    """The items whose texts best fit the words, by BM25; none that share no term with them."""
    wanted = terms(words).keys()
    texts = [terms(text) for _, text in candidates]
    holders = Counter(term for text in texts for term in text.keys() & wanted)
    mean_length = sum(text.total() for text in texts) / max(1, len(texts)) or 1

    def score(text: Counter[str]) -> float:
        damping = 0.3 + 0.9 * text.total() / mean_length
        return sum(
            math.log(1 + len(texts) / holders[term]) * text[term] / (text[term] + damping)
            for term in text.keys() & wanted
        )

    scores = [score(text) for text in texts]
    best = sorted(range(len(texts)), key=lambda at: -scores[at])[:limit]
    return [candidates[at][0] for at in best if scores[at]]
