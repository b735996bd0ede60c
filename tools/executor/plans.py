"""The calls that a batch will make, and those that it leaves out. Both are frozen on its card."""

import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, cast
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from tools import interceptors
from tools.common.errors import Problem, ToolError
from tools.common.outages import OUTAGE
from tools.common.users import acting_as
from tools.common.values import shorten, storable, to_json
from tools.context import Context
from tools.executor import admission, receipts, subjects
from tools.executor.outcomes import record_failure
from tools.executor.transitions import as_read
from tools.masking import vault
from tools.models import Execution, Status
from tools.registry import Card, Tool
from tools.results.access import open_result
from tools.results.store import labelled_rows
from tools.shapes import Arguments, LeftOutRow
from tools.toolbox import toolbox_of
from tools.traits import Approval, Effect

MAX_ROWS = 10_000
CHECKING_SECONDS = 30  # for the tool's own checks, each of which may ask another system
NAMED_ROWS = 3  # in a refusal
LEFT_OUT = {
    "merged": _("Identical rows merged"),
    "already done": _("Left out: already done"),
    "unknown": _("Left out: outcome unknown"),
    "refused": _("Left out: refused by the tool"),
}


@dataclass
class Row:
    number: int  # in the result, from 1
    context: Context
    subject: subjects.Parts

    @property
    def call(self) -> Execution:
        return self.context.execution


@dataclass
class Plan:
    action: Tool
    approval: Approval
    rows: list[Arguments] = field(default_factory=list)  # arguments, fingerprint and notes
    about: list[subjects.Parts] = field(default_factory=list)
    omitted: list[LeftOutRow] = field(default_factory=list)
    check_until: float = field(default_factory=lambda: time.monotonic() + CHECKING_SECONDS)

    def leave_out(self, row: Row, why: str, **more: Any) -> None:
        entry = {"row": row.number, "arguments": row.call.arguments, "why": why, "detail": ""}
        self.omitted.append(cast(LeftOutRow, entry | more))

    def add(self, row: Row, twin: Execution | None) -> None:
        """Unless the tool's own card refuses it. That card may also ask for a second person."""
        check = self.action.card if self.action.once_only else None
        entry: Arguments = {"arguments": row.call.arguments, "fingerprint": row.call.fingerprint}
        if check and time.monotonic() > self.check_until:
            entry["unchecked"] = True  # see `check_late`
        elif check:
            try:
                card = check(row.context, admission.arguments_for(row.context, self.action))
            except ToolError as error:
                detail = vault.hide_resolved(error.detail, row.context.resolved)
                return self.leave_out(row, "refused", detail=detail)
            self.approval = Approval.strictest(self.approval, card.approval)
        self.about.append(row.subject)
        self.rows.append(entry)
        if twin:
            entry["already_done"] = admission.already_done(twin)
            self.approval = self.approval.for_repeat()
        return None


def card_for(
    context: Context, action: Tool, result_id: UUID, template: Arguments, repeat: bool | list[int]
) -> Card:
    plan, reads = Plan(action, action.approval), action.effect == Effect.READ
    rows = list(_rows(context, plan, result_id, template))
    if repeat is True or context.execution.profile.repeats_by_design:
        repeat = [row.number for row in rows]
    _choose(context.execution, plan, rows, set(repeat or ()))
    refused = [each for each in plan.omitted if each["detail"]]
    details = vault.mask(context.user, [each["detail"] for each in refused], vault.TOOL_OUTPUT)
    for each, detail in zip(refused, details, strict=True):
        each["detail"] = shorten(storable(detail), 300)
    left_out = Counter[str](each["why"] for each in plan.omitted)
    if not plan.rows and (plan.omitted or not reads):  # no rows to look up make an empty table
        raise _nothing_to_do(plan, left_out)
    counts = {label: left_out[why] for why, label in LEFT_OUT.items()}
    counts[_("Already done, and will be done again")] = sum("already_done" in r for r in plan.rows)
    counts[_("Not checked beforehand, for lack of time")] = sum("unchecked" in r for r in plan.rows)
    everyone = sorted({part for row in rows for part in row.subject})
    return Card(
        _filled(
            _("%(action)s, once for each of %(count)d rows"),
            action=action.title or action.name,
            count=len(plan.rows),
        ),
        [
            (_("Rows"), str(len(plan.rows))),
            *(() if reads else _sums(plan, template)),
            *((label, str(count)) for label, count in counts.items() if count),
        ],
        approval=plan.approval,
        governed_by=action.name,
        frozen={
            "rows": plan.rows,
            "left_out": left_out,
            "omitted": plan.omitted,
            "effect": action.effect,
        },
        subjects=[[action.name, everyone or str(result_id)]] if action.once_only else [],
        row_subjects=plan.about if action.once_only else [],
    )


def check_late(row: Execution) -> None:
    """Fail a row that the checks did not reach, unless its card is content with the approval."""
    try:
        toolbox = toolbox_of(row)
        action, context = toolbox.get(row.tool, row.profile), Context(row, toolbox.user)
    except ToolError:
        return  # it fails for the same reason when it is started
    with acting_as(toolbox.user):
        try:
            arguments = admission.arguments_for(context, action)
            card = action.card(context, arguments) if action.card else Card("")
            if Approval(row.approval).covers(card.approval):
                return
            detail = _("This row needs a stricter approval than the batch had. Retry it to ask.")
            problem: Problem = ToolError("approval_needed", str(detail))
        except Problem as refusal:
            problem = refusal
        except OUTAGE:
            raise  # no verdict on the row
        except Exception as error:
            problem = ToolError("tool_error", f"{type(error).__name__}.")
    record_failure(context, as_read(row), Status.FAILED, problem)


# Lazy, so that the card is read in another language without planning the batch again.
_filled = lazy(lambda words, **values: str(words) % values, str)


def _rows(context: Context, plan: Plan, result_id: UUID, template: Arguments) -> Iterator[Row]:
    """Each row's call, checked as if the model had made it. One bad write refuses them all,
    unless it lacks a cell, as does a row for which a join found no match."""
    action = plan.action
    result, batch = open_result(context.user, result_id), context.execution
    if result.truncated or result.row_count > MAX_ROWS:
        raise ToolError(
            "too_many_rows", f"A batch takes at most {MAX_ROWS} rows. Narrow the query."
        )
    names = [column.name for column in result.columns]
    for number, cells in enumerate(labelled_rows(result), 1):
        call = Execution(batch=batch, user=context.user, as_of=batch.as_of, tool=action.name)
        call.arguments = _fill(template, names, cells)
        row_context = Context(call, context.user)
        empty = [k for k, cell in call.arguments.items() if cell is None and template.get(k)]
        try:
            subject = admission.check_arguments(row_context, action)
            interceptors.before(row_context, action)
        except ToolError as error:
            lacks = empty and error.code == "invalid_arguments"
            if action.effect != Effect.READ and not lacks:
                raise ToolError(error.code, f"Row {number}: {error.detail}") from None
            why = _("This row has no %s.") % ", ".join(empty) if lacks else error.detail
            plan.leave_out(Row(number, row_context, frozenset()), "refused", detail=why)
        else:
            yield Row(number, row_context, subject)


def _fill(template: Any, names: list[str], row: list[Any]) -> Any:
    if isinstance(template, list):
        return [_fill(item, names, row) for item in template]
    if not isinstance(template, dict):
        return template
    if template.keys() != {"column"}:
        return {key: _fill(value, names, row) for key, value in template.items()}
    if names.count(template["column"]) != 1:
        detail = f"{template['column']} must name exactly one column of {to_json(names)}."
        raise ToolError("invalid_arguments", detail)
    return row[names.index(template["column"])]


def _choose(batch: Execution, plan: Plan, rows: list[Row], repeated: Collection[int]) -> None:
    # A repeat that was approved in this chat, and then not done, is still wanted.
    owed = Q(thread=batch.thread, status__in=subjects.NOT_DONE, card__has_key="already_done")
    earlier = Execution.objects.filter(
        Q(status__in=[Status.SUCCEEDED, Status.UNKNOWN]) | (owed & ~Q(decided_by="")),
        fingerprint__in={row.call.fingerprint for row in rows} - {""},
        duplicate_of=None,
    ).order_by("created_at")
    done = {twin.fingerprint: twin for twin in earlier if twin.status == Status.SUCCEEDED}
    unknown = {twin.fingerprint for twin in earlier if twin.status == Status.UNKNOWN}
    is_owed = {twin.fingerprint: _failed_by_itself(twin) for twin in earlier}  # by the latest
    seen = set()
    for row in rows:
        fingerprint = row.call.fingerprint
        identity, twin = fingerprint or to_json(row.call.arguments), done.get(fingerprint)
        if identity in seen:
            plan.leave_out(row, "merged")
        elif fingerprint in unknown:
            plan.leave_out(row, "unknown")
        elif twin and not (row.number in repeated or is_owed[fingerprint]):
            plan.leave_out(row, "already done", already_done=admission.already_done(twin))
        else:
            plan.add(row, twin)
        seen.add(identity)


def _failed_by_itself(call: Execution) -> bool:
    return call.status in subjects.NOT_DONE and (call.error or {}).get("code") != "already_done"


def _nothing_to_do(plan: Plan, left_out: Counter[str]) -> ToolError:
    why = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
    detail = f"No row is left to run ({why or 'the result is empty'})."
    if refusals := dict.fromkeys(each["detail"] for each in plan.omitted if each["detail"]):
        detail += f" {' '.join(list(refusals)[:NAMED_ROWS])}"
    if times := [each["already_done"]["at"] for each in plan.omitted if "already_done" in each]:
        latest = timezone.localtime(datetime.fromisoformat(max(times)))
        detail += f" The latest was done at {latest.isoformat(timespec='minutes')}."
        detail += " Pass repeat=true only if the user wants done rows done a second time."
    if left_out["unknown"]:
        detail += f" {receipts.UNKNOWN_ROWS}"
    return ToolError("nothing_to_do", detail)


def _sums(plan: Plan, template: Arguments) -> Iterator[tuple[StrOrPromise, str]]:
    # A service's argument may be offered under another name than the one that its rows hold.
    first, offered = plan.rows[0]["arguments"], plan.action.parameters.get("properties", {})
    others = [n for n in sorted(first.keys() - offered.keys()) if type(first[n]) in (int, float)]
    for name, schema in (offered | {name: {"type": "number"} for name in others}).items():
        given = template.get(name)
        column = str(given.get("column", "")) if isinstance(given, dict) else ""
        is_id = any(subjects.kind_of(each) is not None for each in (name, column))
        numeric = any(kind in to_json(schema) for kind in ('"number"', '"integer"'))
        if numeric and not (is_id or name in (plan.action.subject or ())):
            values = [row["arguments"].get(name, schema.get("default")) for row in plan.rows]
            if values.count(None) == len(values):
                continue
            try:
                total = sum(Decimal(str(value)) for value in values if value is not None)
            except ArithmeticError:  # a list, an object or a placeholder
                continue
            yield _filled(_("Sum of %(name)s"), name=name), f"{Decimal(total).normalize():,f}"
