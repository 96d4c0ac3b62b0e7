"""A short run of tests/chaos through each kind of fault, and one that shows that it can fail."""
import os
import re
import subprocess

import pytest
from conftest import free_ports
from harness.contract import ROOT
from harness.stack import BIN, SANITIZED


def chaos(folder, *options):
    command = [ROOT / "tests/chaos/run", "--bin", BIN, "--port", str(free_ports()), *options]
    done = subprocess.run(command, env={**os.environ, **SANITIZED, "TMPDIR": str(folder)},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout)
    return done


def test_every_invariant_holds_through_one_fault_of_each_kind(tmp_path):
    done = chaos(tmp_path, "--riders", "24", "--longest-s", "0.5")
    assert done.returncode == 0
    assert len(set(re.findall(r"\d+\. ([a-z ]+) \(.*well in", done.stdout))) == 12
    completed = re.search("^Completed: .*", done.stdout, re.MULTILINE)[0]
    assert all(mode in completed for mode in ("direct", "grab", "bid", "pool"))
    assert re.search(r"^Offers: [\d,]+ \([\d,]+ pushed", done.stdout, re.MULTILINE)
    assert re.search(r"^Writes once in doubt: .* ok", done.stdout, re.MULTILINE)


@pytest.mark.benchmarks
def test_without_the_guard_it_finds_the_double_booking(tmp_path):
    done = chaos(tmp_path, "--riders", "24", "--faults=0", "--trips=100", "--without=driver-guard")
    assert done.returncode == 1
    assert re.search(r"BROKEN A driver always had one ride.*\n.* was double-booked", done.stdout)
