"""How a send can fail. A sender returns, or raises Refused or PassingFault."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from django.utils.translation import gettext as _

from tools.common.errors import PassingFault

T = TypeVar("T")


class Refused(Exception):
    """The other side said no, in these words. They may quote the target's secret."""


def unanswered() -> PassingFault:
    return PassingFault(_("It was sent, but no reply came."))


def partly_accepted() -> PassingFault:
    return PassingFault(_("Only part of it was accepted."))


def send_to_each(recipients: Sequence[T], send: Callable[[T], None]) -> None:
    """Try them all. It is refused or unsent, and so safe to repeat, only if nobody can have it."""
    failures: list[Exception] = []
    for recipient in recipients:
        try:
            send(recipient)
        except (Refused, PassingFault) as failure:
            failures.append(failure)
    if len(failures) == len(recipients):
        in_doubt = (f for f in failures if isinstance(f, PassingFault) and f.sent)
        raise next(in_doubt, failures[-1])
    if failures:
        raise partly_accepted()
