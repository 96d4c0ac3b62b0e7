"""Chooses benchmarks, runs each on a fresh stack, and prints and saves what they found."""

import argparse
import ast
import contextlib
import importlib.util
import json
import pathlib
import signal
import subprocess
import sys
import traceback
from typing import Any

from .arguments import options_of, parse_arguments
from .faults import explain
from .options import Options
from .record import circumstances, result_json
from .results import Result, table
from .rides import clear_away
from .target import BenchError, open_target, progress

# Each is a module here, which is loaded only to be run, so that --help needs none of its packages.
# It has run(target, options, result), and perhaps obstacle(url), which gives a reason to skip it,
# and STACK_SETTINGS for its private stack.
# One that needs no stack has run_alone(programs, options, result) instead.
BENCHMARKS = (
    "phones ingest nearby transitions grab flash-sale auction overload matching one-spot not-due "
    "roads greedy history feed city scaling many-cities console replay k6 jmeter soak"
).split()
USUAL = [name for name in BENCHMARKS if name != "soak"]


def summary(name: str) -> str:
    spec = importlib.util.find_spec(f".{name.replace('-', '_')}", __package__)
    assert spec and spec.origin
    return str(ast.get_docstring(ast.parse(pathlib.Path(spec.origin).read_text())))


def measure(arguments: argparse.Namespace, options: Options, result: Result) -> None:
    module = importlib.import_module(f".{result.benchmark.replace('-', '_')}", __package__)
    if hasattr(module, "run_alone"):
        module.run_alone(arguments.bin, options, result)
        return
    result.skipped = module.obstacle(arguments.url) if hasattr(module, "obstacle") else ""
    if result.skipped:
        return
    with contextlib.ExitStack() as stack:
        settings = getattr(module, "STACK_SETTINGS", {})
        opening = open_target(arguments.url, arguments.bin, arguments.port, **settings)
        target = stack.enter_context(opening)
        if arguments.url:
            clear_away(target)  # whatever a run that was killed has left
            stack.callback(clear_away, target)
        module.run(target, options, result)


def attempt(arguments: argparse.Namespace, options: Options, result: Result) -> None:
    """A failure becomes part of the result, beside whatever was measured before it."""
    try:
        measure(arguments, options, result)
    except (BenchError, OSError, ModuleNotFoundError, subprocess.CalledProcessError) as error:
        result.error = explain(error)
    except Exception:
        result.error = traceback.format_exc()
    except KeyboardInterrupt:
        result.error = "interrupted"
        raise
    finally:
        if options.quick:
            result.drop_targets()


def publish(out: pathlib.Path, run: dict[str, Any], results: list[Result]) -> None:
    print("", *map(table, results), sep="\n\n", end="\n\n")
    print(", ".join(f"{result.benchmark} {result.outcome}" for result in results), flush=True)
    record = {**run, "benchmarks": list(map(result_json, results))}
    (out / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    from .report import page  # matplotlib takes a second to load, which --list need not
    from .plots import save_all

    (out / "report.html").write_text(page(run, results), encoding="utf-8")
    save_all(out / "plots", results)
    print(f"See {out / 'report.html'}, and results.json and plots/ beside it.")


def main() -> int:
    arguments = parse_arguments(BENCHMARKS)
    if arguments.list:
        for name in BENCHMARKS:
            print(f"{name:12} {summary(name)}")
        return 0

    arguments.out.mkdir(parents=True, exist_ok=True)
    options, names = options_of(arguments), dict.fromkeys(arguments.names or USUAL)
    run, results = circumstances(arguments.url, options), []
    try:
        for number, name in enumerate(names, 1):
            progress(f"== {name}, {number} of {len(names)}")
            results.append(Result(name, summary(name)))
            attempt(arguments, options, results[-1])
    finally:
        publish(arguments.out, run, results)
    return int(any(result.outcome == "failed" for result in results))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        sys.exit(main())
    except (OSError, ModuleNotFoundError) as error:
        sys.exit(f"bench/run: {explain(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
