"""Reads the options, and runs a trial on a cluster of its own."""

import argparse
import asyncio
import pathlib
import shutil
import signal
import sys
import tempfile

from suite.faults import explain
from suite.target import free_ports, progress

from .options import read_options

# Before the rest is loaded, so that --help needs none of its packages.
OPTIONS = read_options()
try:
    from .cluster import Cluster, Stuck
    from .faults import WEIGHTS, faults_named, kind_of
    from .trial import Trial
except ModuleNotFoundError as missing:
    sys.exit(f"tests/chaos/run: {explain(missing)}")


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


def main(options: argparse.Namespace) -> None:
    if not faults_named(options.only):
        sys.exit(f"--only must be one of: {', '.join(map(kind_of, WEIGHTS))}")
    state = pathlib.Path(tempfile.mkdtemp(prefix="flagfall-chaos-"))
    cluster = Cluster(state, free_ports(options.port), options.bin.resolve())
    try:
        if not asyncio.run(run(cluster, options)):
            sys.exit(f"The history, the logs and the data are in {state}")
    except (Stuck, TimeoutError, KeyboardInterrupt, asyncio.CancelledError) as error:
        sys.exit(f"{str(error) or 'The run was cut short.'}\nThe logs are in {state}")
    shutil.rmtree(state)


main(OPTIONS)
