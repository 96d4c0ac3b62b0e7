"""How large and how long the benchmarks are."""

from dataclasses import dataclass


@dataclass
class Options:
    drivers: int
    seconds: int
    turns: int
    rate: int
    connections: int
    trips: int
    races: int
    racers: int
    buyers: int
    stock: int
    bids: int
    watchers: int
    users: int
    history: int
    quick: bool


# Name, default, default with --quick, most, and meaning.
SIZES = (
    ("drivers", 200000, 2000, 10**7, "drivers who report"),
    ("seconds", 5, 1, 3600, "length of each run"),
    ("turns", 3, 1, 100, "runs of each contender"),
    ("rate", 50000, 1000, 10**7, "reports a second in the open loop"),
    ("connections", 10000, 3000, 60000, "connections in an open loop"),
    ("trips", 4000, 200, 100000, "trips in each turn of transitions"),
    ("races", 200, 10, 1500, "trips in each turn of grab"),
    ("racers", 50, 50, 50, "drivers in each race"),
    ("buyers", 100000, 2000, 10**6, "buyers in each sale"),
    ("stock", 1000, 20, 10**6, "items in the sale that sells out"),
    ("bids", 100000, 2000, 10**6, "bids in each auction"),
    ("watchers", 10000, 100, 40000, "watchers of an auction's stream"),
    ("users", 20, 4, 1000, "virtual users of k6 and JMeter"),
    ("history", 5000000, 20000, 10**8, "finished trips in history"),
)
