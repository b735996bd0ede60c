"""Tags and filters for the pages."""

from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from conversations.figures.marks import with_advice_in_words
from conversations.presenting import TurnView
from conversations.rendering.markdown import render
from conversations.surfaces.page import outputs
from conversations.surfaces.page.cards import card_for
from conversations.surfaces.page.parts import Json
from conversations.surfaces.page.sidebar import sidebar_for
from tools.masking import vault
from tools.presenting import ExecutionView
from tools.results.charts import ChartSpec
from tools.toolbox import toolbox_for

register = template.Library()

register.simple_tag(render, name="markdown")
register.filter(outputs.chart_part_at)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    svg = '<svg class="icon icon-{name}" aria-hidden="true"><use href="{sprite}#{name}"/></svg>'
    return format_html(svg, sprite=static("chat/icons.svg"), name=name)


@register.inclusion_tag("chat/sidebar.html", takes_context=True)
def sidebar(context: Any) -> Json:
    return sidebar_for(context["request"], context["user"])


@register.simple_tag(takes_context=True, name="card_for")
def card(context: Any, execution: ExecutionView) -> Json:
    shared = context.render_context.dicts[0]  # one look-up for all the cards of a page
    if "toolbox" not in shared:
        shared["toolbox"] = toolbox_for(context["user"].pk, tokens=context.get("tokens"))
    return card_for(shared["toolbox"], execution)


@register.simple_tag(takes_context=True)
def draft(context: Any, text: str) -> str:
    """Its owner may have to decide on a card by it, so it shows the values that they may see."""
    if not context.get("reading"):
        text = vault.reveal(text, owner_id=context["user"].pk)
    return render(text)


@register.simple_tag
def result_table(result_id: UUID | str) -> SafeString:
    """It loads when it comes into view, with the rights of whoever is looking."""
    address = reverse("result_table", args=[result_id])
    return format_html('<page-part class="rows" src="{}"></page-part>', address)


@register.simple_tag
def result_chart(result_id: UUID | str, spec: ChartSpec) -> SafeString:
    address = outputs.chart_part(result_id, spec)
    return format_html('<page-part class="rows chart" src="{}" fits></page-part>', address)


@register.simple_tag(takes_context=True)
def file_at(context: Any, url: str) -> Json:
    return outputs.file_at(context["user"], url)


@register.filter
def was_withdrawn(turn: TurnView) -> bool:
    """Its card says so, and a retry would only bring back what the user has moved on from."""
    codes = [call["error"]["code"] for call in turn["executions"] if call["error"]]
    return turn["status"] == "stopped" and not {"withdrawn", "replaced"}.isdisjoint(codes)


@register.filter
def table_count(turn: TurnView) -> int:
    tables = {call["result_id"] for call in turn["executions"]}
    for call in turn["executions"]:
        if (shown := call["attachment"]) and shown["kind"] == "delegation":
            tables.update(*(task["results"] for task in shown["tasks"]))
    return len(tables - {None})


@register.filter
def asks_back(turn: TurnView) -> bool:
    shown = (call["attachment"] for call in turn["executions"])
    return any(each and each["kind"] == "question" for each in shown)


@register.filter
def for_copying(turn: TurnView) -> str:
    return with_advice_in_words(turn["answer"], turn["figures"])


@register.filter
def moment(value: datetime | str) -> str:
    """In the user's zone and language."""
    at = timezone.localtime(datetime.fromisoformat(value) if isinstance(value, str) else value)
    return f"{formats.date_format(at)} {at:%H:%M}"


@register.filter
def seconds(milliseconds: int) -> str:
    return f"{max(milliseconds, 100) / 1000:.1f}"


@register.filter
def grouped(count: int) -> str:
    return f"{count:,}"


@register.filter
def host(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].rpartition("@")[2].removeprefix("www.")


@register.filter
def is_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://", "/documents/", "/chat/", "/boards/"))
