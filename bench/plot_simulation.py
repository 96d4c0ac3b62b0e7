#!/usr/bin/python3
"""Simulates each dispatch policy over a range of fleets, and draws docs/simulation.svg."""

import argparse
import concurrent.futures
import functools
import json
import os
import pathlib
import subprocess
import sys
import tempfile
from typing import Any

from suite.faults import explain

ROOT = pathlib.Path(__file__).resolve().parent.parent
DATA = pathlib.Path(os.environ.get("FLAGFALL_DATA", ROOT.parent / "shared/data"))

SOLO_FLEETS = (800, 1000, 1250, 1500, 2000)
# Each with the number of its colour.
POLICIES = (
    ("Nearest first", 4, ["--policy", "nearest"], SOLO_FLEETS),
    ("Assignment", 1, ["--no-advice"], SOLO_FLEETS),
    ("Assignment and advice", 0, [], SOLO_FLEETS),
    ("The same, pooled", 2, ["--pool"], (400, 600, 800, 1000)),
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


def draw(figure: Any, colours: Any, command: list[str]) -> None:
    panels = dict(zip(PANELS, figure.subplots(1, len(PANELS))))
    for label, colour, options, fleets in POLICIES:
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(functools.partial(simulate, command + options), fleets))
        for fleet, run in zip(fleets, runs):
            print(f"{label}, {fleet} cars:", *(f"{run[name]:.2f}" for name in PANELS), flush=True)
        for name, axes in panels.items():
            values = [run[name] for run in runs]
            axes.plot(fleets, values, "o-", ms=3, c=colours[colour], label=label)
    for name, axes in panels.items():
        axes.set(title=PANELS[name], xlabel="cars")
        axes.set_ylim(bottom=None if name == "served_percent" else 0)
        axes.grid(axis="y")
    figure.get_layout_engine().set(rect=(0, 0.1, 1, 0.9))
    figure.legend(handles=list(axes.lines), loc="lower center", ncols=len(POLICIES), frameon=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", default=DATA / "trips/nyc_yellow_2016-03-10_0707-0828.csv")
    parser.add_argument("--roads", default=DATA / "roads/manhattan")
    parser.add_argument("--simulate", default=ROOT / "bench/simulate", help="the program to run")
    parser.add_argument("--out", default=ROOT / "docs/simulation.svg")
    given = parser.parse_args()
    command = [str(given.simulate), "--trips", str(given.trips), "--roads", str(given.roads)]
    import matplotlib.figure  # only now, so that --help needs no package
    from suite.plots import COLOURS, STYLE

    with matplotlib.rc_context({**STYLE, "svg.hashsalt": "flagfall"}):
        figure = matplotlib.figure.Figure(figsize=(9, 3.2), layout="constrained")
        draw(figure, COLOURS, command)
        figure.savefig(given.out, metadata={"Date": None})


if __name__ == "__main__":
    try:
        main()
    except (OSError, ModuleNotFoundError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench/plot_simulation.py: {explain(error)}")
