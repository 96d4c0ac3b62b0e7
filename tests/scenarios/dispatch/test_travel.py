"""The built-in travel estimate, against the trips that it was fitted to."""
import re
import subprocess

from harness.contract import ROOT

FIT = ROOT / "bench/fit-travel"


def test_the_fit_gives_the_constants_in_the_code(data):
    trips = sorted((data / "trips").glob("nyc_yellow_201[56]-*.csv"))
    printed = subprocess.check_output([FIT, *trips], text=True)
    source = (ROOT / "travel/core/travel.c").read_text().partition("struct leg")[0]
    assert printed.splitlines()[0].split(", ") == re.findall(r"\w+ = [\d.]+(?=[,;])", source)


def test_a_file_of_something_else_is_refused(tmp_path):
    (tmp_path / "pets.csv").write_text("name,legs\nRex,4\n")
    done = subprocess.run([FIT, tmp_path / "pets.csv"], text=True, capture_output=True)
    assert done.returncode == 1 and "lacks the columns" in done.stderr
