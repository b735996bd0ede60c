"""Works a pinned figure's formula out afresh. See `headline` for its call."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.figures.evidence import stored_table
from conversations.formulas.evaluation import Evaluation, NoSuchRow, Scope
from conversations.formulas.syntax import Unusable, parse
from conversations.formulas.tables import exact
from scheduling.boards.headline import BEFORE, SO_FAR, VALUE
from tools import Card, Context, Effect, Readers, ToolError
from tools.registry import Output, built_in
from tools.results import store
from tools.results.access import open_result
from tools.results.models import Column, Result, inherited
from tools.results.preview import preview
from tools.traits import Offer, Placeholders


def _only_for_boards(context: Context, **_arguments: Any) -> Card:
    """The formula was checked when it was pinned. A model could launder a number through it."""
    if not context.execution.profile.side_by_side:
        raise ToolError("not_permitted", "That is a board's figure. Use its queries instead.")
    return Card("")


@built_in(
    effect=Effect.READ,
    title=gettext_lazy("Work out a figure"),
    offer=Offer.NEVER,
    granted=True,  # its queries need their own rights
    is_query=True,
    card=_only_for_boards,
    placeholders=Placeholders.KEEP,
    readers=Readers.INPUTS,
)
def work_out_figure(context: Context, formula: str, inputs: dict[str, Any], title: str) -> Output:
    periods: dict[str, dict[str, Result]] = {}
    for place, result_id in context.inputs.items():
        name, _space, column = place.partition(" ")
        periods.setdefault(column or VALUE, {})[name] = open_result(context.user, result_id)
    columns = [column for column in (VALUE, SO_FAR, BEFORE) if column in periods]
    row = [_value(context, formula, periods[column]) for column in columns]
    used = [result for results in periods.values() for result in results.values()]
    read = [each for result in used for each in result.inputs]
    result = store.store_result(
        context,
        [Column(column, "decimal") for column in columns],
        [row],
        inputs=list({(each.kind, each.key, str(each.terms)): each for each in read}.values()),
        query={"title": title} | inherited(used),
    )
    return Output(preview(context, result) | {"title": title}, result_id=result.pk)


def _value(context: Context, formula: str, results: dict[str, Result]) -> Decimal | None:
    tables = {
        name: stored_table(result, name, result.row_count, store.ColumnReader(result))
        for name, result in results.items()
    }
    try:
        value = Evaluation(Scope(tables.get, context.now)).value(parse(formula))
    except Unusable as problem:
        if (
            isinstance(problem, NoSuchRow) or problem.code == "undefined"
        ):  # as on a day with no sales
            return None
        detail = _("The figure's formula does not fit today's rows. %s") % problem.detail
        raise ToolError(problem.code, detail) from None
    if not isinstance(value, Decimal):
        raise ToolError("not_a_number", _("The figure is not a number, or is masked."))
    return value if value == value.to_integral_value() else exact(value)
