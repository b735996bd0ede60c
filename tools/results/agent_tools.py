from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator

from tools import Context, Effect, ToolError, registry
from tools.common.users import User
from tools.registry import Output, Tool, built_in
from tools.results import access, drawing, export, files
from tools.results.charts import ChartSpec, Kind, address_of, downloads_of, plan_chart
from tools.results.preview import preview
from tools.shapes import ChartAttachment
from tools.traits import Placeholders, Readers

MAX_NAME_LENGTH = 100
SHOWN = "The user now sees it in the chat. Write no link."

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


@built_in(effect=Effect.READ, title=_("Show rows"), order=45, readers=Readers.ANYONE)
def read_result(context: Context, result_id: str, offset: int = 0) -> Output:
    """More rows of a result, from offset."""
    result = access.open_result(context.user, result_id)
    if not 0 <= offset < max(result.row_count, 1):
        raise ToolError("invalid_arguments", "offset must be from zero to just below row_count.")
    return Output(preview(context, result, offset), result_id=result.pk)


@built_in(
    effect=Effect.READ,
    title=_("Export"),
    order=20,
    presents=True,
    readers=Readers.ANYONE,
    slow=True,
    deadline=900,
    placeholders=Placeholders.KEEP,
)
def export_result(
    context: Context,
    result_id: str,
    format: Literal["xlsx", "csv"] = "xlsx",
    name: str = "",
    also: Names | None = None,
) -> Output:
    """Give the user a whole result as a file. also: more results, as sheets of the same file."""
    results = export.opened(context.user, [result_id, *(also or [])], format)
    files.prepared(results, format, context.user)
    name = name[:MAX_NAME_LENGTH]
    file_name = export.file_name(results, name, format)
    query = {"name": name, "also": [str(result.pk) for result in results[1:]]}
    query = {key: value for key, value in query.items() if value}
    url = reverse("result-export", args=[results[0].pk, format], query=query)
    report = {"file": file_name, "rows": sum(each.row_count for each in results), "note": SHOWN}
    if any(result.truncated for result in results):
        report["warning"] = "The query hit the row limit, so rows are missing. Tell the user."
    return Output(report, attachment={"kind": "file", "name": file_name, "url": url})


@built_in(
    effect=Effect.READ,
    title=_("Draw a chart"),
    order=50,
    presents=True,
    readers=Readers.ANYONE,
    prose=("title", "names"),
    placeholders=Placeholders.KEEP,
)
def draw_chart(
    context: Context,
    result_id: str,
    kind: Kind,
    title: str = "",
    x: str = "",
    y: Names | None = None,
    series: str = "",
    names: Names | None = None,
    percent: bool = False,
) -> Output:
    """Show the user a chart of a result. x: the column of labels; y: columns of numbers; series: a
    column with a series (heatmap: a row) for each value; all are guessed if left out. combo draws
    the last y as a line on a second axis. names: y in readable words. percent: show 0.87 as 87%."""
    result = access.open_result(context.user, result_id)
    spec = ChartSpec(
        kind=kind,
        title=title[:MAX_NAME_LENGTH],
        x=x,
        y=y or [],
        series=series,
        names=[name[:MAX_NAME_LENGTH] for name in names or []],
        percent=percent,
    )
    formats = drawing.formats_for(plan_chart(result, context.user, **spec))
    attachment = ChartAttachment(
        kind="chart",
        title=spec["title"],
        url=address_of(result, spec, "svg"),
        downloads=downloads_of(result, spec, formats),
    )
    return Output(SHOWN, attachment=attachment)


@registry.provider
def result_tools(user: User) -> Iterator[Tool]:
    granted = any(produces(user) for produces in access.producers)
    for function in (read_result, export_result, draw_chart):
        yield replace(registry.declared[function.__name__], granted=granted, works_on_results=True)
