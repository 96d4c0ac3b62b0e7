"""What a benchmark finds: figures beside their targets, and verdicts on correctness."""

import statistics
from dataclasses import dataclass, field
from typing import Iterable, Optional

Percentiles = dict[str, float]


@dataclass
class Figure:
    name: str
    turns: list[float]
    unit: str
    at_least: Optional[float] = None
    at_most: Optional[float] = None

    @property
    def value(self) -> float:
        return statistics.median(self.turns)

    @property
    def target(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:g}"
        return "" if self.at_most is None else f"at most {self.at_most:g}"

    @property
    def met(self) -> Optional[bool]:
        if self.at_least is not None:
            return self.value >= self.at_least
        return None if self.at_most is None else self.value <= self.at_most


@dataclass(eq=False)
class Bars:
    """Figures of one unit, side by side. The first is the one that matters, if any is."""

    title: str
    figures: list[Figure]
    against_first: bool = True


@dataclass(eq=False)
class Curves:
    """Milliseconds by percentile: for each label, one set a turn."""

    title: str
    turns: dict[str, list[Percentiles]]


@dataclass(eq=False)
class Lines:
    """For each label, a value at every x."""

    title: str
    x_label: str
    unit: str
    xs: list[float]
    values: dict[str, list[float]]
    log_x: bool = False
    log_y: bool = False


Plot = Bars | Curves | Lines


@dataclass
class Result:
    benchmark: str
    summary: str = ""
    skipped: str = ""
    error: str = ""
    notes: list[str] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    verdicts: dict[str, bool] = field(default_factory=dict)

    @property
    def outcome(self) -> str:
        if self.error or not all(self.verdicts.values()):
            return "failed"
        if self.skipped:
            return "skipped"
        return "missed" if any(figure.met is False for figure in self.figures) else "passed"

    def judge(self, claim: str, holds: bool) -> None:
        """A claim made in several turns must hold in all."""
        self.verdicts[claim] = self.verdicts.get(claim, True) and holds

    def drop_targets(self) -> None:
        for figure in self.figures:
            figure.at_least = figure.at_most = None

    def plot_latency(self, title: str, **turns: list[Percentiles]) -> None:
        measured = {label: list(filter(None, each)) for label, each in turns.items() if any(each)}
        self.plots.append(Curves(title, measured))

    def add_percentile(self, name: str, turns: Iterable[Percentiles], percentile: str) -> None:
        """Turns without any such reply are left out."""
        if values := [turn[percentile] for turn in turns if turn]:
            self.add(name, values, "ms")

    def add(
        self,
        name: str,
        turns: Iterable[float],
        unit: str,
        *,
        at_least: Optional[float] = None,
        at_most: Optional[float] = None,
    ) -> Figure:
        self.figures.append(Figure(name, list(turns), unit, at_least, at_most))
        return self.figures[-1]

    def compare(
        self,
        name: str,
        one: Figure,
        other: Figure,
        *,
        inverse: bool = False,
        at_least: Optional[float] = None,
        at_most: Optional[float] = None,
    ) -> None:
        """Turn by turn, so that both sides of each ratio met the same noise.

        The product's figure is `one`, or `other` if the ratio is `inverse`.
        """
        ratios = (a / b for a, b in zip(one.turns, other.turns))
        ours = other if inverse else one
        self.add(name, ratios, "x", at_least=at_least, at_most=at_most)
        self.plots.append(Bars(name, [ours, other if ours is one else one]))


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


def rows(result: Result) -> list[tuple[str, str, str, str]]:
    """Name, median, range over the turns, and how it stands."""
    standing = {None: "", True: ": met", False: ": MISSED"}
    return [
        (
            figure.name,
            f"{number(figure.value)} {figure.unit}",
            f"{number(min(figure.turns))} to {number(max(figure.turns))}"
            if figure.turns[1:]
            else "",
            figure.target + standing[figure.met],
        )
        for figure in result.figures
    ] + [(claim, "", "", "true" if holds else "FALSE") for claim, holds in result.verdicts.items()]


def table(result: Result) -> str:
    if result.skipped:
        return f"{result.benchmark.upper()}  skipped: {result.skipped}"
    lines = [(result.benchmark.upper(), "median", "range", "target"), *rows(result)]
    widths = [max(len(line[column]) for line in lines) for column in range(4)]
    laid_out = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    return "\n".join(
        laid_out + result.notes + ([f"FAILED: {result.error}"] if result.error else [])
    )
