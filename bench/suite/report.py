"""The HTML report: one file, with no scripts and nothing to fetch."""

import html
import pathlib
from typing import Any

from .plots import svg
from .results import Figure, Result, number

LEGEND = (
    "Figures are medians of the turns. In the plots, dots and bands show the turns, and grey bars "
    "are what Flagfall is compared with."
)


class Markup(str):
    """Text that is already HTML. Any other is escaped."""


def tag(name: str, *children: object, kind: str = "", **attributes: str) -> Markup:
    attributes.update({"class": kind} if kind else {})
    opening = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    inner = "".join(c if isinstance(c, Markup) else html.escape(str(c)) for c in children)
    return Markup(f"<{name}{opening}>{inner}</{name}>")


def badge(word: str) -> Markup:
    return tag("span", word, kind=f"badge {word}")


def table(headings: list[Markup], rows: list[Markup]) -> Markup:
    return tag("div", tag("table", tag("tr", *headings), *rows), kind="scrolls")


def figure_row(figure: Figure) -> Markup:
    spread = f"{number(min(figure.turns))} to {number(max(figure.turns))}"
    unit = {"us": "µs", "x": "×"}.get(figure.unit, figure.unit)
    standing = "" if figure.met is None else badge("met" if figure.met else "missed")
    return tag(
        "tr",
        tag("td", figure.name, kind="part" if figure.name.startswith(" ") else ""),
        tag("td", f"{number(figure.value)} {unit}", kind="number"),
        tag("td", spread if figure.turns[1:] else "", kind="number quiet"),
        tag("td", figure.target, " ", standing),
    )


def figures_table(figures: list[Figure]) -> Markup:
    numbers = [tag("th", heading, kind="number") for heading in ("Median", "Range")]
    return table([tag("th", "Figure"), *numbers, tag("th", "Target")], [*map(figure_row, figures)])


def section(result: Result) -> Markup:
    verdicts = (
        tag("li", badge("true" if holds else "false"), " ", claim)
        for claim, holds in result.verdicts.items()
    )
    plots = (tag("figure", Markup(svg(plot))) for plot in result.plots)
    return tag(
        "section",
        tag("h2", result.benchmark, " ", badge(result.outcome)),
        tag("p", result.summary),
        tag("pre", result.error) if result.error else "",
        tag("p", f"Skipped: {result.skipped}.") if result.skipped else "",
        tag("ul", *verdicts),
        figures_table(result.figures) if result.figures else "",
        tag("ul", *(tag("li", note, kind="quiet") for note in result.notes)),
        tag("div", *plots, kind="plots"),
        id=result.benchmark,
    )


def share(judged: list[bool]) -> str:
    return f"{sum(judged)} of {len(judged)}" if judged else "–"


def overview_row(result: Result) -> Markup:
    return tag(
        "tr",
        tag("td", tag("a", result.benchmark, href=f"#{result.benchmark}")),
        tag("td", badge(result.outcome)),
        tag("td", share(list(result.verdicts.values())), kind="number"),
        tag("td", share([f.met for f in result.figures if f.met is not None]), kind="number"),
        tag("td", result.summary, kind="quiet"),
    )


def option(name: str, value: int | str | tuple[str, ...]) -> str:
    if isinstance(value, int):
        return f"{name} {value:,}"
    return f"{name} {value if isinstance(value, str) else '+'.join(value)}"


def overview(run: dict[str, Any], results: list[Result]) -> Markup:
    facts = {
        "Started": run["started_at"],
        "Commit": run["commit"],
        "Target": run["target"],
        "Generator": "{cpu}, {cores} cores, {memory_gb} GB, Linux {kernel}; "
        "load average {load_average} at the start".format(**run["hardware"]),
        "Options": ", ".join(option(k, v) for k, v in run["options"].items() if v and k != "quick"),
    }
    counts = [tag("th", heading, kind="number") for heading in ("Verdicts true", "Targets met")]
    headings = [tag("th", "Benchmark"), tag("th", "Outcome"), *counts, tag("th", "What it runs")]
    entries = (tag(name, text) for fact in facts.items() for name, text in zip(("dt", "dd"), fact))
    return tag("section", table(headings, [*map(overview_row, results)]), tag("dl", *entries))


def page(run: dict[str, Any], results: list[Result]) -> str:
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        tag("title", "Flagfall benchmarks, ", run["started_at"]),
        tag("style", Markup(pathlib.Path(__file__).with_suffix(".css").read_text())),
    )
    caveat = "A quick run: too small for its speeds to be judged. " * run["options"]["quick"]
    top = tag("h1", "Flagfall benchmarks"), tag("p", caveat, LEGEND), overview(run, results)
    body = tag("body", tag("main", *top, *map(section, results)))
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
