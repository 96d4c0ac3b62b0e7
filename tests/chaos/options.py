"""Runs rides, sales and auctions through faults on a private cluster, and checks the history.
Exits with 1 if an invariant broke, and then keeps the stack's folder."""

import argparse
import pathlib

from suite.arguments import programs_folder
from suite.target import ROOT

GUARDS = {file.stem: file for file in pathlib.Path(__file__).parent.glob("without/*.sql")}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tests/chaos/run", description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="of the faults, and of each person's choices")
    add("--faults", type=int, default=12, help="at least this many; the first 12 are one of each")
    add("--only", metavar="KIND", help="inflict just this kind, such as 'empty redis'")
    add("--trips", type=int, default=0, help="go on until this many have been completed")
    add("--riders", type=int, default=160, help="at once, from 16 to 2000; drivers are in step")
    add("--longest-s", type=float, default=7, help="for which anything is frozen or cut")
    add("--without", choices=sorted(GUARDS), help="remove this from the private database")
    add("--port", type=int, default=23000, help="where to look for twenty free ports")
    add("--bin", type=programs_folder, default=ROOT / "build/bin", help="the binaries to run")
    options = parser.parse_args()
    if not 16 <= options.riders <= 2000:
        parser.error("--riders must be from 16 to 2000")
    return options
