#!/usr/bin/python3
"""Records what a release stores and answers, for test_upgrade.py to upgrade.

It builds the commit, fills a private stack of it through its API, and writes a folder beside this
script that is named after the release. Run it once for each release, and commit that folder.
"""
import argparse
import datetime
import os
import pathlib
import re
import socket
import subprocess
import sys
import tempfile

import recording

HERE = pathlib.Path(__file__).resolve().parent


def build(commit, source):
    """Returns the release's version."""
    if not source.exists():
        source.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parents[3])
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    subprocess.run([source / "deploy/build"], check=True)
    return re.search(r"project\(flagfall VERSION (\S+)", (source / "CMakeLists.txt").read_text())[1]


def dump(stack, *options):
    """Without pg_dump's own comments and blank lines, or the lines that differ by its version."""
    text = subprocess.check_output(
        ["pg_dump", "--no-owner", *options, stack.env["FLAGFALL_DATABASE_URL"]],
        env={**os.environ, "PGTZ": "UTC"}, text=True)
    text = re.sub(r"(?m)^--\n-- .*\n--\n|^(-- Dumped |\\(un)?restrict ).*\n", "", text)
    return re.sub(r"\n{2,}", "\n", text).lstrip()


def record(commit, release, state, port):
    # These use the release's own harness, which knows how to start it and has its OpenAPI file.
    from harness.stack import Stack
    from questions import ask_everything
    from world import World

    world = World()
    stack = Stack(state, port, **world.settings())
    try:
        stack.up()
        world.fill(stack)
        # The trails' partitions are named after their days, so the test makes its own.
        schema = dump(stack, "--schema-only", "--exclude-table=geo.trails_*")
        rows = dump(stack, "--data-only", "--load-via-partition-root")
        rows = re.sub(r"(?m)^COPY geo\.trails .*\n\\\.\n", "", rows)
        rows = rows.replace(f"\t{socket.gethostname()} ", "\tsome-host ")  # in the leases
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")

        # The release starts again from what it stored, just as its successor will have to.
        stack.redis().flushall()
        stack.up()
        replies = ask_everything(stack, world)
    finally:
        stack.down()
    recording.write(HERE / release, schema, rows, replies,
                    {"commit": commit, "made_at": now, **world.notes}, world.addresses())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="the release's commit")
    parser.add_argument("--port", type=int, default=26000,
                        help="the first of twenty free ports (default: 26000)")
    parser.add_argument("--source", type=pathlib.Path,
                        help="where to unpack and build the commit, and keep it for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = (options.source or pathlib.Path(scratch, "source")).resolve()
        release = build(options.commit, source)
        os.environ["FLAGFALL_TEST_BIN"] = str(source / "build/bin")
        sys.path[:0] = [str(source / "tests/scenarios"), str(source / "bench")]
        record(options.commit, release, pathlib.Path(scratch, "state"), options.port)
    print(f"recorded {release}")


if __name__ == "__main__":
    main()
