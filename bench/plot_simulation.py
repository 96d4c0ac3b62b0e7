#!/usr/bin/python3
"""Simulates each dispatch policy over a range of fleets, and draws docs/simulation.svg."""

import argparse
import json
import os
import pathlib
import subprocess
import tempfile
from typing import Any

import matplotlib
import matplotlib.figure

from suite.plots import COLOURS, STYLE

ROOT = pathlib.Path(__file__).resolve().parent.parent
DATA = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT.parent / "shared/data"))

SOLO_FLEETS = (800, 1000, 1250, 1500, 2000)
POLICIES = (
    ("Nearest first", COLOURS[4], ["--policy", "nearest"], SOLO_FLEETS),
    ("Assignment", COLOURS[1], ["--no-advice"], SOLO_FLEETS),
    ("Assignment and advice", COLOURS[0], [], SOLO_FLEETS),
    ("The same, pooled", COLOURS[2], ["--pool"], (400, 600, 800, 1000)),
)
PANELS = {
    "served_percent": "Served, %",
    "mean_wait_s": "Mean wait, s",
    "driving_per_ride_s": "Driving per ride, s",
}


def simulate(command: list[str], fleet: int) -> Any:
    with tempfile.NamedTemporaryFile("r") as figures:
        subprocess.run([*command, "--fleet", str(fleet), "--json", figures.name],
                       check=True, stdout=subprocess.DEVNULL)
        return json.load(figures)


def draw(command: list[str]) -> Any:
    figure = matplotlib.figure.Figure(figsize=(9, 3.2), layout="constrained")
    panels = dict(zip(PANELS, figure.subplots(1, len(PANELS))))
    for label, colour, options, fleets in POLICIES:
        runs = [simulate(command + options, fleet) for fleet in fleets]
        for fleet, run in zip(fleets, runs):
            print(f"{label}, {fleet} cars:", *(f"{run[name]:.2f}" for name in PANELS), flush=True)
        for name, axes in panels.items():
            axes.plot(fleets, [run[name] for run in runs], "o-", ms=3, c=colour, label=label)
    for name, axes in panels.items():
        axes.set(title=PANELS[name], xlabel="cars")
        axes.set_ylim(bottom=None if name == "served_percent" else 0)
        axes.grid(axis="y")
    figure.get_layout_engine().set(rect=(0, 0.1, 1, 0.9))
    figure.legend(handles=list(axes.lines), loc="lower center", ncols=len(POLICIES), frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", default=DATA / "trips/nyc_yellow_2016-03-10_0707-0828.csv")
    parser.add_argument("--roads", default=DATA / "roads/manhattan")
    parser.add_argument("--simulate", default=ROOT / "bench/simulate", help="the program to run")
    parser.add_argument("--out", default=ROOT / "docs/simulation.svg")
    given = parser.parse_args()
    command = [str(given.simulate), "--trips", str(given.trips), "--roads", str(given.roads)]
    with matplotlib.rc_context({**STYLE, "svg.hashsalt": "flagfall"}):
        draw(command).savefig(given.out, metadata={"Date": None})


if __name__ == "__main__":
    main()
