"""Chooses benchmarks, runs each on a fresh stack, and prints what they found."""

import argparse
import signal
import subprocess
import sys

from . import ingest, nearby
from .options import Options
from .results import table
from .target import BenchError, open_target

BENCHMARKS = {"ingest": ingest, "nearby": nearby}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a whole number above 0, not {text!r}")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench/run", description="Runs benchmarks. Exits with 1 if a verdict is false."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="which ones (default: all)")
    parser.add_argument("--list", action="store_true", help="say what there is, and run nothing")
    parser.add_argument(
        "--url", help="load this stack, whose FLAGFALL_TOKEN_SECRET must be set, not a private one"
    )
    for name, default, meaning in (
        ("drivers", 200000, "drivers who report"),
        ("seconds", 5, "length of each run"),
        ("turns", 3, "runs of each contender"),
        ("rate", 50000, "reports a second in the open loop"),
        ("connections", 10000, "connections in the open loop"),
    ):
        parser.add_argument(
            f"--{name}",
            type=positive,
            default=default,
            metavar="N",
            help=f"{meaning} (default: {default})",
        )
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name!r}; there are {', '.join(BENCHMARKS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        for name, module in BENCHMARKS.items():
            print(f"{name:12} {module.__doc__}")
        return 0

    options = Options(
        arguments.drivers, arguments.seconds, arguments.turns, arguments.rate, arguments.connections
    )
    results = []
    for name in arguments.names or BENCHMARKS:
        with open_target(arguments.url) as target:
            results.append(BENCHMARKS[name].run(target, options))
    print("", *map(table, results), sep="\n\n")
    return 0 if all(all(result.verdicts.values()) for result in results) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (BenchError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench/run: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
