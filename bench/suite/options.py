"""How large and how long the benchmarks are."""

from dataclasses import dataclass


@dataclass
class Options:
    drivers: int
    seconds: float
    turns: int
    rate: int
    connections: int
