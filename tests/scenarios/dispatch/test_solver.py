"""The assignment solver, and a whole matching round, against SciPy on seeded cases."""
import json
import subprocess

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from harness.contract import ROOT
from harness.stack import BIN

COSTS = {
    "positive": lambda random, size: random.uniform(0, 1000, size),
    "either sign": lambda random, size: random.uniform(-1000, 1000, size),
    "negative": lambda random, size: random.uniform(-1000, -1, size),
    "many ties": lambda random, size: random.integers(0, 4, size).astype(float),
    "ties that round": lambda random, size: random.integers(1, 8, size) / 10,
    "all equal": lambda random, size: np.full(size, 7.0),
    "far apart": lambda random, size: 10 ** random.uniform(-3, 6, size),
}
SHAPES = [(0, 0), (0, 3), (3, 0), (1, 1), (2, 2), (5, 5), (12, 3), (3, 12), (30, 30), (80, 20),
          (20, 80)]


def run(program, given, *flags):
    return subprocess.check_output([BIN / program, *flags], input=json.dumps(given), text=True)


def with_own_columns(costs, unmatched):
    """Going unmatched, as one more column for each row. What is not an option costs infinity."""
    return np.hstack([costs, np.where(np.eye(len(costs)), unmatched, np.inf)])


def assert_optimal(matrix, taken):
    own = matrix.shape[1] - len(matrix)
    columns = [own + row if column is None else column for row, column in enumerate(taken)]
    assert len(set(columns)) == len(columns) == len(matrix)
    total = sum(matrix[cell] for cell in enumerate(columns))
    assert total == pytest.approx(matrix[linear_sum_assignment(matrix)].sum(), rel=1e-12, abs=1e-6)


def case_json(matrix, random):
    columns = matrix.shape[1] - len(matrix)
    return {"columns": columns, "rows": [
        {"options": [[int(j), row[j]] for j in random.permutation(columns) if row[j] < np.inf],
         "unmatched_cost": row[columns + i]} for i, row in enumerate(matrix)]}


def assert_all_solved(matrices, random):
    answers = run("solver-assign", [case_json(matrix, random) for matrix in matrices]).splitlines()
    for matrix, answer in zip(matrices, answers, strict=True):
        assert_optimal(matrix, json.loads(answer))


@pytest.mark.parametrize("seed, kind", enumerate(COSTS))
def test_the_solver_finds_the_optimum(seed, kind):
    random, draw = np.random.default_rng(seed), COSTS[kind]
    assert_all_solved([
        with_own_columns(np.where(random.random(shape) < density, draw(random, shape), np.inf),
                         draw(random, shape[0]) + penalty)
        for shape in SHAPES for density in (0.03, 0.1, 0.4, 1) for penalty in (0, 2, 500, 1e7)
    ], random)


def test_the_solver_follows_long_chains():
    """Each new row displaces all the others."""
    products = np.outer(np.arange(1.0, 121), np.arange(1.0, 121))
    ladder = np.where(np.eye(300), 1, np.where(np.eye(300, k=-1), 0, np.inf))[::-1]
    assert_all_solved([with_own_columns(costs, 1e6) for costs in (products, -products, ladder)],
                      np.random.default_rng(1))


@pytest.mark.parametrize("riders, drivers, spread", [
    (100, 500, 0.03), (200, 500, 0.005), (20, 8, 0.01), (20, 60, 0), (40, 30, 0.2)])
def test_a_round_is_the_best_among_its_candidates(tmp_path, riders, drivers, spread):
    """In scenes where the policy has no reason to hold a far car back for a nearer rider."""
    random = np.random.default_rng(riders)
    scene = {"riders": random.normal(0, spread, (riders, 2)).tolist(),
             "drivers": random.normal(0, 0.03, (drivers, 2)).tolist()}
    played = json.loads(run("solver-round", scene, f"--times={tmp_path}/times"))["riders"]
    times_s = np.fromfile(tmp_path / "times").reshape(riders, drivers)
    costs = np.full_like(times_s, np.inf)
    for row, rider in enumerate(played):
        costs[row, rider["candidates"]] = times_s[row, rider["candidates"]]
    unmatched = costs[np.isfinite(costs)].max() + 1
    assert_optimal(with_own_columns(costs, unmatched), [rider["driver"] for rider in played])


def test_the_benchmark_runs_without_a_stack(tmp_path):
    subprocess.run([ROOT / "bench/matching", "--bin", BIN, "--out", tmp_path, "--quick"],
                   check=True)
    result, = json.loads((tmp_path / "results.json").read_text())["benchmarks"]
    assert result["outcome"] == "passed" and result["verdicts"]
