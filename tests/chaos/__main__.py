"""Runs rides, sales and auctions through faults on a private cluster, and checks the history.
Exits with 1 if an invariant broke, and then keeps the stack's folder."""

import argparse
import asyncio
import pathlib
import shutil
import signal
import sys
import tempfile

from suite.target import ROOT, free_ports, progress

from .cluster import Cluster, Stuck
from .trial import GUARDS, Trial


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "tests/chaos/run", description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="of the faults, and of each person's choices")
    add("--faults", type=int, default=11, help="at least this many; the first 11 are one of each")
    add("--trips", type=int, default=0, help="go on until this many have been completed")
    add("--riders", type=int, default=160, help="at once, from 16 to 2000; drivers are in step")
    add("--longest-s", type=float, default=7, help="for which anything is frozen or cut")
    add("--without", choices=sorted(GUARDS), help="remove this from the private database")
    add("--port", type=int, default=23000, help="where to look for twenty free ports")
    add("--bin", type=pathlib.Path, default=ROOT / "build/bin", help="the binaries to run")
    options = parser.parse_args()
    if not 16 <= options.riders <= 2000:
        parser.error("--riders must be from 16 to 2000")
    return options


async def run(cluster: Cluster, options: argparse.Namespace) -> bool:
    task = asyncio.current_task()
    assert task
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    try:
        progress(f"Starting a cluster in {cluster.state}")
        await cluster.open()
        trial = Trial(cluster, options)
        if not (passed := await trial.run()):
            trial.world.history.save(cluster.state / "history.jsonl")
        return passed
    finally:
        await cluster.deploy("down")


def main() -> None:
    options = read_options()
    state = pathlib.Path(tempfile.mkdtemp(prefix="flagfall-chaos-"))
    cluster = Cluster(state, free_ports(options.port), options.bin.resolve())
    try:
        if not asyncio.run(run(cluster, options)):
            sys.exit(f"The history, the logs and the data are in {state}")
    except (Stuck, TimeoutError, KeyboardInterrupt, asyncio.CancelledError) as error:
        sys.exit(f"{str(error) or 'The run was cut short.'}\nThe logs are in {state}")
    shutil.rmtree(state)


main()
