"""Sending what was said, and the tables and charts that were shown, to a delivery target."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations import showing
from conversations.models import Turn
from conversations.rendering import markdown
from tools import Card, Context, Effect, ToolError, registry
from tools.common.users import User
from tools.delivery import channel
from tools.delivery.letter import Letter
from tools.delivery.parts import Part
from tools.delivery.targets import target_named, targets_for
from tools.registry import Tool, built_in
from tools.results import names
from tools.results.agent_tools import Names
from tools.traits import Placeholders, Readers

MAX_RESULTS = 30


def letter_for(user: User, turn: Turn | None, title: str, text: str, parts: list[Part]) -> Letter:
    """`turn` is where it was said."""
    as_html = partial(markdown.render, references=turn.references if turn else [])
    link = settings.PUBLIC_URL + turn.session.get_absolute_url() if turn else ""
    return Letter(title or "opsagent", text, user.get_username(), parts, as_html, link, user.pk)


def _sending_card(
    context: Context,
    target: str,
    text: str,
    result_id: str | None,
    also: list[str] | None,
    title: str,
    turn: UUID | None,
) -> Card:
    place, thread = target_named(context.user, target), context.execution.thread
    chosen = [name for name in [result_id, *(also or [])] if name]
    if not (text.strip() or chosen or turn) or len(chosen) > MAX_RESULTS:
        raise ToolError("invalid_arguments", f"Give text, up to {MAX_RESULTS} results, or both.")
    shown = showing.with_charts(context, (names.result_id_of(thread, name) for name in chosen))
    details = [(label, part) for label, part in [(_("Title"), title), (_("Text"), text)] if part]
    details += [pair for part in _parts(context, shown, turn) for pair in _in_words(part)]
    summary = _("Send a message to “%s”, with private values blanked") % place.name
    return Card(summary, details, frozen={"shown": shown})


def _in_words(part: Part) -> list[tuple[str, str]]:
    if part.result is None:
        return [(_("Missing"), part.title)]
    if part.headline:
        return [(_("Headline figure"), part.title)]
    if part.chart:
        return [(_("Chart"), part.title)]
    columns = ", ".join(column.name for column in part.result.columns)
    named = [(_("Table"), part.title)] if part.title else []
    return [*named, (_("Rows"), f"{part.result.row_count:,}"), (_("Columns"), columns)]


def _parts(context: Context, shown: list[showing.Shown], turn: UUID | None) -> list[Part]:
    if turn is None:
        return showing.as_parts(context.user, shown)
    own = Turn.objects.filter(pk=turn, user=context.user).first()
    if not (own and own.is_finished):
        raise ToolError("not_found", "The user has no such finished turn.")
    return showing.parts_of(own, context.user)


@built_in(
    effect=Effect.EXTERNAL,
    title=gettext_lazy("Send a message"),
    card=_sending_card,
    deadline=300,
    order=75,
    prose=("title", "text"),
    placeholders=Placeholders.KEEP,
    readers=Readers.ANYONE,
)
def send_to_target(
    context: Context,
    target: str,
    text: str = "",
    result_id: str | None = None,
    also: Names | None = None,
    title: str = "",
    turn: UUID | None = None,  # for a scheduled run: all that this turn showed
) -> str:
    """Send text, a result's table or both to a group or mailbox now. also: more results. Charts
    drawn of them go along. Cite the figures in text as you would in an answer. Readers see
    neither the citations nor private values."""
    place, execution = target_named(context.user, target), context.execution
    released = [{"result_id": result_id}] if result_id else []  # a card from before an upgrade
    parts = _parts(context, execution.card["frozen"].get("shown", released), turn)
    said_in = Turn.objects.filter(pk=turn or execution.scope).first()
    letter = letter_for(context.user, said_in, title, text, parts)
    letter.progress = execution.card.get("progress")
    channel.send(place, letter, execution.attempts)
    return "; ".join([f"Delivered to {place.name}", *map(_as_sent, parts)]) + "."


def _as_sent(part: Part) -> str:
    kind = "headline figure" if part.headline else "table" if part.result else "missing block"
    if part.chart:
        kind = "chart as a picture" if part.picture else "chart as text, with no picture"
    return f"{kind}: {part.title or 'untitled'}"


@registry.provider
def with_targets(user: User) -> Iterator[Tool]:
    """The model can only choose among the user's targets, so the schema names them."""
    if granted := list(targets_for(user).values_list("name", flat=True)):
        sender = registry.declared["send_to_target"]
        choice = {"target": {"type": "string", "enum": granted}}
        properties = sender.parameters["properties"] | choice
        del properties["turn"]
        parameters = {**sender.parameters, "properties": properties}
        yield replace(sender, granted=True, parameters=parameters)
