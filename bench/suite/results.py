"""What a benchmark finds: figures beside their targets, and verdicts on correctness."""

import statistics
from dataclasses import dataclass, field
from typing import Iterable, Optional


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


@dataclass
class Result:
    benchmark: str
    figures: list[Figure] = field(default_factory=list)
    verdicts: dict[str, bool] = field(default_factory=dict)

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
        at_least: Optional[float] = None,
        at_most: Optional[float] = None,
    ) -> None:
        """Turn by turn, so that both sides of each ratio met the same noise."""
        ratios = (a / b for a, b in zip(one.turns, other.turns))
        self.add(name, ratios, "x", at_least=at_least, at_most=at_most)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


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
    lines = [(result.benchmark.upper(), "median", "range", "target"), *rows(result)]
    widths = [max(len(line[column]) for line in lines) for column in range(4)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
