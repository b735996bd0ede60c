"""How a batch's rows have ended, for the page and for the model."""

import re
from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from tools.common.users import acting_as
from tools.common.values import as_text, shorten, to_json
from tools.executor.transitions import move
from tools.masking import vault
from tools.models import Execution, Status
from tools.shapes import BatchProgress, LeftOutRow

UNKNOWN_ROWS = (
    "Unknown rows may have taken effect, so never send them another way. Check them if you can. "
    "The user must then mark them as done or not done on the batch's card, and only those marked "
    "not done can be retried."
)
SINCE = "Rows were later retried or marked. The counts by_now include retries: do not add those."
# Short numbers stay, as they may be codes.
IDS = re.compile(r"\[[A-Z]+_[a-z]+\]|(?=[\w-]{6})[\w-]*\d[\w-]*", re.ASCII)
LISTED_ROWS = 10  # in the receipt that the model reads


def rows_of(batch: Execution) -> QuerySet[Any]:
    """In order, each with its `outcome`, which is that of its retry if it has had one."""
    return batch.rows.annotate(outcome=Coalesce("retried_by__status", "status")).order_by(
        "position"
    )


def progress(batch: Execution) -> BatchProgress:
    counts = Counter(dict(rows_of(batch).order_by().values_list("outcome").annotate(Count("pk"))))
    return BatchProgress(
        kind="batch",
        total=counts.total(),
        succeeded=counts[Status.SUCCEEDED],
        failed=counts[Status.FAILED],
        unknown=counts[Status.UNKNOWN],
        cancelled=counts[Status.CANCELLED],
    )


def receipt(batch: Execution, counts: BatchProgress) -> dict[str, Any]:
    frozen = batch.card["frozen"]
    told = _counts_then_and_now(batch, counts)
    if counts["unknown"]:  # early, as later turns get only the start of a receipt
        told["note"] = f"As of now, {counts['unknown']} are not marked. {UNKNOWN_ROWS}"
    told |= {"left_out": frozen["left_out"], "approved": dict(batch.card["details"])}
    rows = rows_of(batch).filter(outcome__in=[Status.FAILED, Status.UNKNOWN])
    told["first_rows"] = [
        {
            "arguments": row.arguments,
            "status": row.outcome,
            "outcome": shorten(row.error["detail"] if row.error else row.output, 400),
        }
        for row in rows[:LISTED_ROWS]
    ]
    if replies := _kinds_of_reply(batch):
        told["replies"] = replies
    if omitted := frozen.get("omitted"):
        told["first_left_out"] = [_in_local_time(row) for row in omitted[:LISTED_ROWS]]
    return told


def _counts_then_and_now(batch: Execution, now: BatchProgress) -> dict[str, Any]:
    """An earlier answer may cite the counts that the batch ended with, so those never change."""
    ended = Counter[str]()
    groups = batch.rows.order_by().values_list("status", "settled_by").annotate(Count("pk"))
    for status, settled_by, count in groups:
        ended[Status.UNKNOWN if settled_by else status] += count
    latest = {name: count for name, count in now.items() if name not in ("kind", "total")}
    then = {name: ended[name] for name in latest}
    told: dict[str, Any] = {"total": now["total"], **then}
    if latest != then:
        told |= {f"{name}_by_now": count for name, count in latest.items()} | {"since": SINCE}
    return told


def _in_local_time(row: LeftOutRow) -> LeftOutRow:
    if not (done := row.get("already_done")):
        return row
    at = timezone.localtime(datetime.fromisoformat(done["at"])).isoformat(timespec="minutes")
    return {**row, "already_done": {**done, "at": at}}


def unconfirmed(batch: Execution) -> QuerySet[Execution]:
    return batch.rows.filter(card__has_key="reply")


def kind_of_reply(text: str) -> str:
    """Replies that differ only in ids and long numbers are of one kind."""
    return IDS.sub("", text)


def unconfirmed_replies(call: Execution) -> list[str]:
    """The reply to a write that nothing confirms, or one of each kind for a batch."""
    if "reply" not in call.card:
        return []
    own = as_text(call.card["reply"])
    return [own] if own else [kind["such_as"] for kind in _kinds_of_reply(call)]


def _kinds_of_reply(batch: Execution) -> list[dict[str, Any]]:
    """The commonest and the rarest."""
    kinds: dict[str, dict[str, Any]] = {}
    for reply in unconfirmed(batch).order_by("position").values_list("card__reply", flat=True):
        kind = kind_of_reply(text := as_text(reply))
        kinds.setdefault(kind, {"rows": 0, "such_as": shorten(text, 200)})["rows"] += 1
    by_count = sorted(kinds.values(), key=lambda kind: -kind["rows"])
    return by_count[:1] + by_count[1:][1 - LISTED_ROWS :]


def recount(call: Execution) -> bool:
    """Bring a batch that has ended in line with its rows. Says whether it had fallen behind."""
    if call.is_open or (call.attachment or {}).get("kind") != "batch":
        return False
    if (counts := progress(call)) == call.attachment:
        return False
    output = call.output
    if call.status == Status.SUCCEEDED and call.user:
        with acting_as(call.user):
            output = to_json(vault.mask(call.user, receipt(call, counts), vault.TOOL_OUTPUT))
    return move(call, Q(), attachment=counts, output=output)
