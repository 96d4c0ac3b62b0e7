"""The scripts of bench/ and tests/ on a new machine: their help, and a wrong path."""
import os
import shutil
import subprocess

import pytest

from harness.contract import ROOT
from harness.stack import BIN

SCRIPTS = ("bench/run", "bench/transitions", "bench/fit-travel", "bench/simulate", "bench/replay",
           "bench/plot_simulation.py", "tests/run", "tests/chaos/run", "tests/fuzz/run")
NO_PACKAGES = "import sys\nsys.path[:] = [each for each in sys.path if '-packages' not in each]\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a script in a copy of the source, where Python has no packages and none can be had."""
    home = tmp_path_factory.mktemp("new-machine")
    for folder in ("bench", "tests"):
        shutil.copytree(ROOT / folder, home / folder, symlinks=True)
    (home / "deploy").mkdir()
    shutil.copy(ROOT / "deploy/daemons.txt", home / "deploy")
    env = {**os.environ, "PYTHONUSERBASE": str(home)}
    site = subprocess.check_output(["/usr/bin/python3", "-m", "site", "--user-site"], env=env)
    os.makedirs(site.strip())
    (home / site.decode().strip() / "usercustomize.py").write_text(NO_PACKAGES)
    return lambda *command: subprocess.run(command, cwd=home, env=env, capture_output=True,
                                           text=True, timeout=60)


@pytest.mark.parametrize("script", SCRIPTS)
def test_help_needs_nothing_installed_or_built(run, script):
    done = run(script, "--help")
    assert (done.returncode, done.stderr) == (0, "") and "usage:" in done.stdout.lower()


def test_the_list_of_benchmarks_needs_nothing_either(run):
    assert "transitions  " in run("bench/run", "--list").stdout


@pytest.mark.parametrize("folder", ["no-such-folder", "tests"])
@pytest.mark.parametrize("script", ["bench/run", "bench/replay", "tests/chaos/run"])
def test_a_wrong_folder_of_programs_is_named(run, script, folder):
    done = run(script, "--bin", folder)
    said = done.stderr.splitlines()[-1]
    assert done.returncode == 2 and "--bin" in said and folder in said


@pytest.mark.parametrize("command", ["bench/transitions", "tests/chaos/run"])
def test_a_missing_package_is_named_with_the_way_to_get_it(run, command):
    done = run(command, "--bin", BIN)
    assert done.returncode == 1 and "Traceback" not in done.stdout + done.stderr
    assert "is not installed. Get it with: deploy/packages" in done.stderr
