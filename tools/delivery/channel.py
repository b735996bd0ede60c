"""Sending one letter, and saying truly whether it arrived."""

import re

from django.utils.translation import gettext as _

from tools.common.errors import ToolError
from tools.delivery.letter import Letter
from tools.delivery.models import Target
from tools.delivery.outcomes import Refused


def check(target: Target) -> str:
    """Read the URL without sending anything, and name its service."""
    from tools.delivery import routes  # Apprise is slow to import, and most processes never send

    return str(routes.read(target.url).service_name)


def send(target: Target, letter: Letter) -> None:
    """Raises ToolError when it was refused, PassingFault when it was unsent or is in doubt."""
    from tools.delivery import routes

    try:
        routes.send(routes.read(target.url), letter)
    except Refused as refusal:
        answer = str(refusal)
        for secret in re.findall(r"[\w-]{8,}", target.url):  # an error may quote the address
            answer = answer.replace(secret, "…")
        detail = _("The target answered: %s") % answer[:200].strip()
        raise ToolError("delivery_refused", detail) from None
