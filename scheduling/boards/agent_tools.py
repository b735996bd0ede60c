from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, WithJsonSchema

from conversations import showing
from conversations.sharing.shares import Audience
from scheduling.boards import (
    access,
    actions,
    figures,  # noqa: F401  (importing it registers its tool)
    periods,
    pinning,
    planning,
    titles,
)
from scheduling.boards.models import Block, Board
from tools import Card, Context, Effect, Readers, ToolError, registry
from tools.common.users import User
from tools.registry import Tool, built_in
from tools.results import charts, names
from tools.results.access import producers
from tools.traits import Approval, Placeholders

Details = list[tuple[str, str]]

# Validated in full, but every request pays for the schema, so it says only the type.
AS_OBJECTS = WithJsonSchema({"type": "array", "items": {"type": "object"}})


class Item(BaseModel, extra="forbid"):
    of: str
    title: str = ""
    chart: charts.Kind | None = None
    text: str = ""


def changes_boards(**options: Any) -> Any:
    return built_in(
        effect=Effect.DATABASE,
        harmless=True,  # the same again changes nothing
        attended_only=True,
        placeholders=Placeholders.KEEP,
        order=70,
        **options,
    )


def _who_gets(board: Board | None) -> Details:
    """They would get whatever a model put on it, so that needs the user's word."""
    if board is None:
        return []
    readers = Audience.of(board).in_words()
    others = [(_("Delivered to"), access.targets_of(board)), (_("Shared with"), readers)]
    return [pair for pair in others if pair[1]]


def _likely_name(user: User) -> str:
    """The board last pinned to, among those that nobody else gets."""
    private = access.boards_of(user).filter(readers=None, reader_groups=None)
    private = private.exclude(schedules__target__isnull=False)
    latest = Block.objects.filter(board__in=private).order_by("created_at").last()
    return latest.board.name if latest else _("My board")


def _pinning_card(context: Context, items: list[Item], board: str, moving: bool) -> Card:
    name = board or _likely_name(context.user)
    if not (others := _who_gets(access.board_named(context.user, name))):
        return Card("", frozen={"board": name})
    blocks = [(_("Block"), _block_of(context, item, moving)[1]) for item in items]
    summary = _("Pin to the board “%s”") % name
    return Card(summary, blocks + others, Approval.SELF, frozen={"board": name})


@changes_boards(title=gettext_lazy("Pin to a board"), card=_pinning_card, readers=Readers.ANYONE)
def pin_to_board(
    context: Context,
    items: Annotated[list[Item], AS_OBJECTS],
    board: str = "",
    moving: bool = False,
) -> dict[str, Any]:
    """Pin to a board, which reruns the queries when opened. An item is {of, title, chart?, text?}:
    of is a result (r1) or a figure's formula, text that figure (8.5%), chart a kind, with
    draw_chart's last columns. A new board name makes a board; none means their latest. moving makes
    typed dates relative."""
    user, name, pinned = context.user, context.execution.card["frozen"]["board"], []
    chosen = access.board_named(user, name) or actions.create(user, name)
    for item in items:
        block, title = _block_of(context, item, moving)
        period = next(iter(block.period_offers), None) if moving else None
        pinned.append(_told(actions.pin(user, chosen, block, title, period), user))
    return {"board": chosen.name, "pinned": pinned, "note": "It is under Boards in the sidebar."}


def _block_of(context: Context, item: Item, moving: bool) -> tuple[Block, str]:
    """With its title."""
    block = _untitled(context, item)
    title = titles.steady([item.title], keeps_dates=not (moving or block.period_offers))
    return block, title or block.title


def _untitled(context: Context, item: Item) -> Block:
    if not names.NAME_OF_RESULT.fullmatch(item.of.strip()):
        return pinning.of_formula(context, item.of, item.text)
    result_id = names.result_id_of(context.execution.thread, item.of)
    if not item.chart:
        return pinning.of_result(context.user, result_id)
    as_shown = showing.last_chart(context, result_id)
    chart = charts.spec_of({**(as_shown or {}), "kind": item.chart})
    return pinning.of_result(context.user, result_id, chart)


def _told(block: Block, owner: User) -> dict[str, str]:
    dates = planning.dates_of(block, owner)
    period = dates.get("period", "")
    told = {"title": block.title, "kind": block.kind, "period": period}
    stay = dates.get("fixed") or ".." in period
    told["dates"] = "stay fixed" if stay else "move with the calendar" if dates else "none"
    if block.period_offers and dates.get("fixed"):
        wanted = periods.in_words(block.period_offers[0])
        told["note"] = f"Its dates are fixed. Offer “{wanted}”: pin it again with moving."
    return {key: value for key, value in told.items() if value}


def _editing_card(
    context: Context,
    board: str = "",
    period: str | None = None,
    rename: dict[str, str] | None = None,
    remove: list[str] | None = None,
    delete: bool = False,
    **_rest: Any,
) -> Card:
    """What cannot be undone needs the user's word, as does what others will get."""
    if not (remove or delete or (board and (rename or period is not None))):
        return Card("")
    chosen = access.own_named(context.user, board)
    if delete:
        actions.check_not_lent(chosen)
        return Card(_("Delete the board “%s”") % chosen.name, approval=Approval.SELF)
    if not ((others := _who_gets(chosen)) or remove):
        return Card("")
    details = [(_("Remove"), _titled(chosen, title).title) for title in remove or ()]
    details += [(_("Rename"), f"{old} → {new}") for old, new in (rename or {}).items()]
    if period is not None:
        words = periods.in_words(period) or period or _("Each block's own dates")
        details.append((_("Date range"), words))
    return Card(_("Change the board “%s”") % chosen.name, details + others, Approval.SELF)


@changes_boards(title=gettext_lazy("Boards"), card=_editing_card, readers=Readers.PEERS)
def edit_board(
    context: Context,
    board: str = "",
    period: str | None = None,
    rename: dict[str, str] | None = None,
    order: list[str] | None = None,
    remove: list[str] | None = None,
    delete: bool = False,
) -> Any:
    """List the user's boards, or change one. Blocks go by title. rename is {old: new}. period is
    like last_week, last_30_days or day..day."""
    user = context.user
    if not board:
        return {"boards": [each.name for each in access.boards_of(user)]}
    chosen = access.own_named(user, board)
    if delete:
        actions.delete(user, chosen)
        return "Deleted."
    for title in remove or ():
        actions.remove_block(user, _titled(chosen, title))
    for position, title in enumerate(order or ()):
        actions.change_block(user, _titled(chosen, title), position=position)
    for old, new in (rename or {}).items():
        if titles.states_a_figure(new):
            raise ToolError("invalid_arguments", "A figure in a title would go stale. Drop it.")
        if access.board_named(user, old) == chosen:
            chosen = actions.change(user, chosen, name=new)
        else:
            actions.change_block(user, _titled(chosen, old), title=new)
    chosen = actions.change(user, chosen, period=period)
    blocks = [_told(block, user) for block in chosen.blocks.all()]
    return {"board": chosen.name, "period": chosen.period, "blocks": blocks}


def _titled(board: Board, title: str) -> Block:
    blocks = list(board.blocks.all())
    found = [block for block in blocks if block.title.casefold() == title.strip().casefold()]
    if len(found) != 1:
        known = ", ".join(block.title for block in blocks) or "none"
        raise ToolError("not_found", f"Give the title of exactly one block: {known}.")
    return found[0]


@registry.provider
def board_tools(user: User) -> Iterator[Tool]:
    granted = any(produces(user) for produces in producers)
    for function in (pin_to_board, edit_board):
        yield replace(registry.declared[function.__name__], granted=granted)
