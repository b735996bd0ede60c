"""A chart as a picture. matplotlib is slow to load, so import this where it is needed."""

import io
import re
import threading
import warnings
from functools import cache
from math import ceil, isnan
from typing import Any

import matplotlib
from matplotlib import dates, font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tools.results import cells
from tools.results.charts import Chart

# SVG keeps its text as text, for the reader's own fonts to draw. Only PNG needs one of these.
CHINESE_FONTS = (
    "PingFang SC",
    "Microsoft YaHei",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Hiragino Sans GB",
)
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # "$5 to $9" is no formula
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#999999",
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
}
WIDTH, HEIGHT = 8, 4.2  # inches
LABEL_WIDTH = 36  # a Chinese character counts twice
AXIS_CHARACTERS = 70  # that fit side by side under a chart
MAX_MARKED = 30  # points or bars; with more, dots and figures only crowd it
SCALE_GAP = 10  # a series this much smaller than another would lie flat beside it
NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")

Series = list[tuple[str, list[float]]]

_lock = threading.Lock()  # matplotlib's settings and fonts are the whole process's
warnings.filterwarnings("ignore", "Glyph .* missing from")


@cache
def _chinese_fonts() -> list[str]:
    return [name for name in CHINESE_FONTS if name in font_manager.get_font_names()]


def formats_for(chart: Chart) -> list[str]:
    """PNG only where this machine's fonts can draw the text."""
    text = "".join([chart.title, *chart.labels, *(name for name, _values in chart.series)])
    return ["svg", "png"] if _chinese_fonts() or max(text) < "\u2e80" else ["svg"]


def draw(chart: Chart, format: str) -> bytes:
    with _lock, matplotlib.rc_context(STYLE | {"font.family": ["sans-serif", *_chinese_fonts()]}):
        figure = Figure((WIDTH, HEIGHT), layout="constrained")
        figure.suptitle(_text(chart.title, 70), fontsize=13)
        {"line": _lines, "bar": _bars, "pie": _pie}[chart.kind](figure, chart)
        picture = io.BytesIO()
        figure.savefig(picture, format=format, dpi=160)
    return picture.getvalue()


def _lines(figure: Figure, chart: Chart) -> None:
    labels = chart.labels
    times = [moment.replace(tzinfo=None) for moment in map(cells.as_moment, labels) if moment]
    timed = len(times) == len(labels) > 1
    places = list(dates.date2num(times) if timed else range(len(labels)))
    order = sorted(range(len(labels)), key=places.__getitem__)
    panels = _panels(chart)
    figure.set_figheight(max(HEIGHT, 1.8 * len(panels)))
    all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, panel in zip(all_axes, panels, strict=True):
        for name, values in panel:
            axes.plot(
                [places[i] for i in order],
                [values[i] for i in order],
                marker="o",
                markersize=4 if len(labels) <= MAX_MARKED else 1.5,  # a lone point must show too
                color=_colour(chart, name),
            )
        _finish(axes, axes.yaxis, panel, axes.get_lines())
    short = _axis_labels(labels)
    ticks = order[:: _step(short)]
    all_axes[-1].set_xticks([places[i] for i in ticks], [short[i] for i in ticks])


def _bars(figure: Figure, chart: Chart) -> None:
    labels, panels = _axis_labels(chart.labels), _panels(chart)
    step = _step(labels)
    upright = step == 1 or all(map(cells.as_moment, chart.labels))  # only dates can be skipped
    if upright:
        figure.set_figheight(max(HEIGHT, 1.8 * len(panels)))
        all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        all_axes[0].set_xticks(range(0, len(labels), step), labels[::step])
    else:
        figure.set_figheight(1.5 + len(labels) * (0.12 + 0.14 * len(panels[0])))
        all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        all_axes[0].set_yticks(range(len(labels)), labels)
        all_axes[0].set_ylim(len(labels) - 0.4, -0.6)
    for axes, panel in zip(all_axes, panels, strict=True):
        width = 0.8 / len(panel)
        for number, (name, values) in enumerate(panel):
            places = [i + (number + 0.5) * width - 0.4 for i in range(len(labels))]
            add = axes.bar if upright else axes.barh
            bars = add(places, values, width, color=_colour(chart, name))
            if not upright or len(labels) * len(panel) <= 8:
                axes.bar_label(bars, fmt=_figure, padding=2, fontsize=8)
        axes.margins(**{"y" if upright else "x": 0.15})
        _finish(axes, axes.yaxis if upright else axes.xaxis, panel, axes.containers)
        axes.locator_params("y" if upright else "x", nbins=max(2, 6 // len(panels)))


def _pie(figure: Figure, chart: Chart) -> None:
    [(name, values)] = chart.series
    axes = figure.subplots()
    axes.pie(values, startangle=90, counterclock=False, wedgeprops={"edgecolor": "white"})
    keys = [
        f"{_text(label)}  {_figure(value)} ({value / sum(values):.1%})"
        for label, value in zip(chart.labels, values, strict=True)
    ]
    axes.legend(axes.patches, keys, title=_text(name), loc="center left", bbox_to_anchor=(1, 0.5))


def _panels(chart: Chart) -> list[Series]:
    sizes = [max((abs(v) for v in values if not isnan(v)), default=0) for _, values in chart.series]
    apart = not chart.same_unit and max(sizes) > SCALE_GAP * min(sizes)
    return [[series] for series in chart.series] if apart else [chart.series]


def _finish(axes: Axes, scale: Any, panel: Series, marks: Any) -> None:
    scale.grid()
    scale.set_major_formatter(lambda value, _place: _figure(value))
    if any(names := [_text(name) for name, _values in panel]):
        axes.legend(marks, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)


def _colour(chart: Chart, name: str) -> str:
    return f"C{[name for name, _values in chart.series].index(name)}"


def _axis_labels(labels: list[str]) -> list[str]:
    """Times lose their zone and seconds, and days their midnight."""
    moments = [moment for moment in map(cells.as_moment, labels) if moment]
    if len(moments) < len(labels):
        return list(map(_text, labels))
    days = all(moment.hour == moment.minute == 0 for moment in moments)
    return [f"{moment:%Y-%m-%d}" if days else f"{moment:%m-%d %H:%M}" for moment in moments]


def _step(labels: list[str]) -> int:
    """Every how many labels there is room for one under the chart."""
    return ceil(len(labels) / max(1, AXIS_CHARACTERS // (max(map(_width, labels)) + 1)))


def _figure(value: float) -> str:
    if isnan(value):
        return ""
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{round(value, 12):.4g}"


def _text(text: str, width: int = LABEL_WIDTH) -> str:
    text = NOT_IN_XML.sub(" ", text)
    if _width(text) <= width:
        return text
    return text.encode("gb18030")[: width - 1].decode("gb18030", "ignore") + "…"


def _width(text: str) -> int:
    return len(text.encode("gb18030"))
