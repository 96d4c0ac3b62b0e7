"""Draws a result's plots as SVG that can stand alone, or inside an HTML page."""

import functools
import io
import pathlib
import re
import statistics
import textwrap
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.ticker

from .results import Bars, Curves, Lines, Plot, Result, number

COLOURS = ("#1f66b3", "#d9730d", "#2a8a57", "#8a56b8", "#6b7280", "#c2374b", "#0e9aa7", "#9a7b0a")
BASELINE_COLOUR = "#b4bcc8"
STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3af",
    "axes.axisbelow": True,
    "grid.color": "#e8ebef",
}
UNITS = {"/s": "a second", "us": "microseconds"}
PLAIN_NUMBERS = matplotlib.ticker.FuncFormatter(lambda value, _: number(value))


def add_key(axes: Any, labels: int) -> None:
    axes.grid(axis="y")
    if labels > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.2)


def draw_bars(axes: Any, bars: Bars) -> None:
    """A bar for the median, and a dot for each turn."""
    for row, figure in enumerate(bars.figures):
        colour = BASELINE_COLOUR if row and bars.against_first else COLOURS[0]
        axes.barh(row, figure.value, 0.55, color=colour)
        if figure.turns[1:]:
            axes.plot(figure.turns, [row] * len(figure.turns), "o", ms=4, mfc="white", mec="#222")
        axes.annotate(
            number(figure.value),
            (1, row),
            xycoords=axes.get_yaxis_transform(),
            xytext=(6, 0),
            textcoords="offset points",
            va="center",
            weight="bold",
        )
    width = 18 if bars.against_first else 30
    names = [textwrap.fill(figure.name.strip(), width) for figure in bars.figures]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.margins(x=0.05, y=0.15)
    axes.set_xlabel(UNITS.get(bars.figures[0].unit, bars.figures[0].unit))
    axes.xaxis.set_major_locator(matplotlib.ticker.MaxNLocator(4))
    axes.xaxis.set_major_formatter(PLAIN_NUMBERS)
    axes.grid(axis="x")


def draw_curves(axes: Any, curves: Curves) -> None:
    """A line through the median of the turns, in a band from the least to the most."""
    for colour, (label, turns) in zip(COLOURS, curves.turns.items()):
        names = ["max" if percentile == "100" else f"p{percentile}" for percentile in turns[0]]
        values = [[turn[percentile] for turn in turns] for percentile in turns[0]]
        axes.plot(names, [statistics.median(v) for v in values], "o-", ms=3, c=colour, label=label)
        axes.fill_between(
            names,
            [min(v) for v in values],
            [max(v) for v in values],
            color=colour,
            alpha=0.12,
            lw=0,
        )
    axes.set_ylim(bottom=0)
    axes.set_ylabel("milliseconds")
    axes.yaxis.set_major_formatter(PLAIN_NUMBERS)
    add_key(axes, len(curves.turns))


def draw_lines(axes: Any, lines: Lines) -> None:
    for colour, (label, values) in zip(COLOURS, lines.values.items()):
        axes.plot(lines.xs, values, "o-" if lines.log_x else "-", ms=3, c=colour, label=label)
    if lines.log_x:
        axes.set_xscale("log")
        axes.set_xticks(lines.xs)
    if lines.log_y:
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.1 * max(max(values) for values in lines.values.values()) or 1)
    axes.minorticks_off()
    axes.set_xlabel(lines.x_label)
    axes.set_ylabel(UNITS.get(lines.unit, lines.unit))
    axes.xaxis.set_major_formatter(PLAIN_NUMBERS)
    axes.yaxis.set_major_formatter(PLAIN_NUMBERS)
    add_key(axes, len(lines.values))


def draw(axes: Any, plot: Plot) -> None:
    if isinstance(plot, Bars):
        draw_bars(axes, plot)
    elif isinstance(plot, Curves):
        draw_curves(axes, plot)
    else:
        draw_lines(axes, plot)


@functools.cache
def svg(plot: Plot) -> str:
    """matplotlib escapes the text that it writes."""
    with matplotlib.rc_context(STYLE):
        figure = matplotlib.figure.Figure(figsize=(5, 2.6), layout="constrained")
        figure.suptitle(plot.title, x=0.01, ha="left", size=10, weight="bold")
        draw(figure.subplots(), plot)
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return "<svg" + text.getvalue().partition("<svg")[2]


def save_all(folder: pathlib.Path, results: list[Result]) -> None:
    """Each under the names of its benchmark and itself."""
    folder.mkdir(exist_ok=True)
    for result in results:
        for plot in result.plots:
            words = re.findall(r"[a-z0-9]+", f"{result.benchmark} {plot.title}".lower())
            (folder / f"{'-'.join(words)}.svg").write_text(svg(plot), encoding="utf-8")
