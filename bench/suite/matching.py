"""One matching round of 2,000 riders and 10,000 drivers, against SciPy's dense solver."""

import json
import pathlib
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Any, Iterator

import numpy as np
from numpy.typing import NDArray

from .options import Options
from .results import Result
from .target import progress
from .travel_fit import TEST_FILE, read_rows

Numbers = NDArray[np.float64]

SIDE_KM, KM_PER_DEGREE = 20, 111.195
ROUNDS_MAX = 300


@dataclass
class Scene:
    """Rows of latitude and longitude."""

    name: str
    riders: Numbers
    drivers: Numbers


def scenes(riders: int, drivers: int) -> Iterator[Scene]:
    random = np.random.default_rng(1)

    def even(count: int) -> Numbers:
        return random.uniform(-SIDE_KM / 2, SIDE_KM / 2, (count, 2)) / KM_PER_DEGREE

    def central(count: int, spread_km: float) -> Numbers:
        return random.normal(0, spread_km, (count, 2)) / KM_PER_DEGREE

    yield Scene("Even", even(riders), even(drivers))
    fleet = np.vstack([central(drivers // 2, 4), even(drivers // 2)])
    yield Scene("Downtown", central(riders, 2), fleet)
    if TEST_FILE.exists():
        ends = np.array(list(read_rows(TEST_FILE)))[:, :4]
        ends = random.permutation(ends[np.abs(ends - np.median(ends, axis=0)).max(axis=1) < 0.5])
        yield Scene("New York", ends[:riders, :2], ends[-drivers:, 2:])


def play(programs: pathlib.Path, riders: Numbers, drivers: Numbers, *flags: str) -> Any:
    text = json.dumps({"riders": riders.tolist(), "drivers": drivers.tolist()})
    command = [str(programs / "solver-round"), *flags]
    return json.loads(subprocess.check_output(command, input=text, text=True))


def travel_times_s(programs: pathlib.Path, scene: Scene) -> Numbers:
    """From every driver to every rider, by the product's own estimate."""
    with tempfile.NamedTemporaryFile(prefix="flagfall-matching-") as file:
        play(programs, scene.riders, scene.drivers, f"--times={file.name}")
        return np.fromfile(file.name).reshape(len(scene.riders), len(scene.drivers))


def solve_densely(times_s: Numbers) -> tuple[float, Numbers]:
    """Milliseconds of CPU, without those to work out the times; and each rider's pickup time."""
    from scipy.optimize import linear_sum_assignment  # type: ignore[import]  # slow to load

    started_s = time.process_time()
    pairs = linear_sum_assignment(times_s)
    return 1000 * (time.process_time() - started_s), times_s[pairs]


def play_out(programs: pathlib.Path, scene: Scene) -> list[dict[int, int]]:
    """The driver of each rider, round by round among those who are left, until one matches none."""
    riders, drivers = np.arange(len(scene.riders)), np.arange(len(scene.drivers))
    rounds: list[dict[int, int]] = []
    while len(rounds) < ROUNDS_MAX:
        played = play(programs, scene.riders[riders], scene.drivers[drivers])["riders"]
        chosen = zip(riders, (each["driver"] for each in played))
        pairs = {rider: drivers[driver] for rider, driver in chosen if driver is not None}
        if not pairs:
            break
        rounds.append(pairs)
        riders = np.setdiff1d(riders, list(pairs))
        drivers = np.setdiff1d(drivers, list(pairs.values()))
    return rounds


def add_quality(programs: pathlib.Path, scene: Scene, times_s: Numbers, result: Result) -> None:
    """A rider with no car within the first radius is left out, of the dense optimum too."""
    rounds = play_out(programs, scene)
    pairs = {rider: driver for each in rounds for rider, driver in each.items()}
    _, best_s = solve_densely(times_s[list(pairs)])
    for name, value, unit in (
        ("matched in the first round", 100 * len(rounds[0]) / len(scene.riders), "%"),
        ("matched in the end", 100 * len(pairs) / len(scene.riders), "%"),
        ("rounds until then", len(rounds), ""),
        ("their mean pickup", np.mean([times_s[pair] for pair in pairs.items()]), "s"),
        ("the same, by the dense optimum", best_s.mean(), "s"),
    ):
        result.add(f"{scene.name}: {name}", [float(value)], unit)
    result.judge("No driver has two riders", len(set(pairs.values())) == len(pairs))


def measure(programs: pathlib.Path, scene: Scene, turns: int, result: Result) -> None:
    times_s = travel_times_s(programs, scene)
    ours, dense = [], []
    for turn in range(turns):
        progress(f"{scene.name}, turn {turn + 1}")
        ours.append(play(programs, scene.riders, scene.drivers))
        dense.append(solve_densely(times_s)[0])
    rounds = result.add(f"{scene.name}: a round", (each["round_ms"] for each in ours), "ms")
    baseline = result.add(f"{scene.name}: SciPy", dense, "ms")
    result.compare(f"{scene.name}: a round, against SciPy", rounds, baseline, at_most=0.1)
    result.add(f"{scene.name}: finding candidates", (each["search_ms"] for each in ours), "ms")
    add_quality(programs, scene, times_s, result)


def run_alone(programs: pathlib.Path, options: Options, result: Result) -> None:
    for scene in scenes(*((100, 500) if options.quick else (2000, 10000))):
        measure(programs, scene, options.turns, result)
    result.notes.append("Times are CPU. Candidates are found in memory here; live, by geo-svc.")
    if not TEST_FILE.exists():
        result.notes.append(f"New York is left out: there is no {TEST_FILE}.")
