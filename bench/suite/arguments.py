"""The command line of bench/run."""

import argparse
import dataclasses
import functools
import os
import pathlib
import time
from typing import Collection

from .options import CHOICES, SIZES, Options
from .target import ROOT


def whole_number(most: int, text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {most}, not {text!r}")
    return int(text)


def some_of(names: tuple[str, ...], text: str) -> tuple[str, ...]:
    if not set(text.split(",")) <= set(names):
        raise argparse.ArgumentTypeError(f"must be some of {','.join(names)}, not {text!r}")
    return tuple(name for name in names if name in text.split(","))


def folder(text: str) -> pathlib.Path:
    return pathlib.Path(text).resolve()


def programs_folder(text: str) -> pathlib.Path:
    path = folder(text)
    if not path.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path}")
    if not any((path / name).is_file() for name in ("flagfall", "solver-round")):
        raise argparse.ArgumentTypeError(
            f"{path} does not hold Flagfall's programs, which deploy/build puts in build/bin"
        )
    return path


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "bench/run",
        description="Runs benchmarks. Exits with 1 if one fails or a verdict is false. "
        "docs/testing.md is the manual.",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="which ones (default: all but soak)")
    add("--list", action="store_true", help="say what there is, and run nothing")
    add("--quick", action="store_true", help="run small, and judge no targets")
    add("--url", help="load this stack, whose FLAGFALL_TOKEN_SECRET must be set, not a private one")
    add("--out", type=folder, metavar="DIR", help="for the results (default: build/results/TIME)")
    add("--bin", type=programs_folder, metavar="DIR", help="run these binaries, and build nothing")
    port = functools.partial(whole_number, 65000)
    add("--port", type=port, metavar="N", help="where to look for 20 free ports (default: 18000)")
    text = "for roads, an osrm-routed on this machine that serves Porto"
    add("--osrm", default="", metavar="URL", help=text)
    text = "its car.lua, to time its import too"
    add("--osrm-profile", default="", metavar="FILE", help=text)
    for name, default, quick, most, meaning in SIZES:
        text = f"{meaning} (default: {default}; quick: {quick})"
        flag = f"--{name.replace('_', '-')}"
        add(flag, type=functools.partial(whole_number, most), metavar="N", help=text)
    for name, names, meaning in CHOICES:
        text = f"{meaning} (default: {','.join(names)})"
        some = functools.partial(some_of, names)
        add(f"--{name}", type=some, default=names, metavar="A,B", help=text)
    out = ROOT / "build/results" / time.strftime("%Y%m%d-%H%M%S")
    parser.set_defaults(out=out, bin=ROOT / "build/bin", port=18000)
    return parser


def parse_arguments(benchmarks: Collection[str]) -> argparse.Namespace:
    parser = new_parser()
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(benchmarks):
        parser.error(f"there is no benchmark {name!r}; there are {', '.join(benchmarks)}")
    for flag, url in (("--url", arguments.url), ("--osrm", arguments.osrm or None)):
        if url is not None and not url.startswith(("http://", "https://")):
            parser.error(f"{flag} must look like http://HOST:PORT")
    if arguments.url and not os.environ.get("FLAGFALL_TOKEN_SECRET"):
        parser.error("--url needs that stack's FLAGFALL_TOKEN_SECRET in the environment")
    return arguments


def options_of(arguments: argparse.Namespace) -> Options:
    sizes = {
        name: getattr(arguments, name) or (quick if arguments.quick else default)
        for name, default, quick, _, _ in SIZES
    }
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Options)}
    given.update(sizes)
    return Options(**given)
