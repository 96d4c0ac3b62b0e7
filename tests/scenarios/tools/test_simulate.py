"""The simulator as a black box: every log is checked against the road graph, from scratch."""
import collections
import csv
import datetime
import functools
import heapq
import json
import random
import subprocess

import pytest

from harness.stack import BIN

SIDE = 12
TRIPS_HEADER = ("pickup_datetime,dropoff_datetime,pickup_latitude,pickup_longitude,"
                "dropoff_latitude,dropoff_longitude,fare\n")
LOG_HEADER = "requested_s,pickup_node,dropoff_node,vehicle,picked_up_s,dropped_off_s"


def junction(row, column):
    return 7 * (row * SIDE + column) + 100


def position(row, column):
    return f"{50 + row * 0.003:.4f},{8 + column * 0.004:.4f}"


def write_roads(folder, draw):
    """A grid whose streets take longer one way than the other, and some no time at all."""
    cells = [(row, column) for row in range(SIDE) for column in range(SIDE)]
    (folder / "grid_nodes.csv").write_text(
        "".join(f"{junction(*cell)},{position(*cell)}\n" for cell in cells))
    (folder / "grid_edges.csv").write_text("".join(
        f"{junction(*one)},{junction(*other)},{draw.choice([0, *range(25, 50)])}\n"
        for one in cells for other in cells
        if abs(one[0] - other[0]) + abs(one[1] - other[1]) == 1))


def trip_line(second, start, end, duration_s=600):
    at = datetime.datetime(2020, 5, 4, 8) + datetime.timedelta(seconds=second)
    ended = at + datetime.timedelta(seconds=duration_s)
    return f"{at},{ended},{position(*start)},{position(*end)},9.5\n"


@pytest.fixture
def grid(tmp_path):
    """An hour in which everybody rides north, so that cars end up where nobody wants one."""
    draw = random.Random(1)
    write_roads(tmp_path, draw)
    (tmp_path / "trips.csv").write_text(TRIPS_HEADER + "".join(
        trip_line(draw.randrange(3600), (draw.randrange(4), draw.randrange(SIDE)),
                  (draw.randrange(4, 9), draw.randrange(SIDE))) for _ in range(500)))
    return tmp_path


def keep_first_trips(folder, count):
    lines = (folder / "trips.csv").read_text().splitlines(keepends=True)
    (folder / "trips.csv").write_text(TRIPS_HEADER + "".join(sorted(lines[1:])[:count]))


def run(folder, *options, trips="trips.csv", roads="grid"):
    return subprocess.run([BIN / "simulate", "--trips", trips, "--roads", roads, *options],
                          cwd=folder, capture_output=True, text=True, timeout=300)


def simulate(folder, *options, **files):
    done = run(folder, "--log", "log.csv", "--json", "figures.json", *options, **files)
    assert done.returncode == 0, done.stderr
    lines = (folder / "log.csv").read_text().splitlines()
    assert lines[0] == LOG_HEADER
    log = [[float(cell) if cell else None for cell in row] for row in csv.reader(lines[1:])]
    return json.loads((folder / "figures.json").read_text()), log


def shortest_times(edges_path):
    streets = collections.defaultdict(list)
    for start, end, seconds in csv.reader(edges_path.read_text().splitlines()):
        streets[int(start)].append((int(end), max(0.5, float(seconds))))

    @functools.cache
    def times_from(start):
        times, frontier = {}, [(0, start)]
        while frontier:
            time, node = heapq.heappop(frontier)
            if node not in times:
                times[node] = time
                for end, seconds in streets[node]:
                    heapq.heappush(frontier, (time + seconds, end))
        return times

    return lambda start, end: times_from(start)[end]


def verify_shift(start, stops, seats, time_s):
    """Returns the least driving that the stops can have taken."""
    node, now, aboard, driven = start, 0, 0, 0
    for time, load, place in sorted(stops):
        assert time - now >= time_s(node, place)
        driven += time_s(node, place)
        node, now, aboard = place, time, aboard + load
        assert 0 <= aboard <= seats
    return driven


def verify(figures, log, time_s, pooled):
    served = [row for row in log if row[3] is not None]
    shifts = collections.defaultdict(list)
    for requested, pickup, dropoff, vehicle, picked_up, dropped_off in served:
        assert 0 <= vehicle < figures["fleet"]
        assert 0 <= picked_up - requested <= 300
        assert 0 <= dropped_off - picked_up - time_s(pickup, dropoff) <= (180 if pooled else 0)
        shifts[int(vehicle)] += [(picked_up, 1, pickup), (dropped_off, -1, dropoff)]
    driven = sum(verify_shift(log[vehicle][1], stops, 4 if pooled else 1, time_s)
                 for vehicle, stops in shifts.items())
    assert (figures["requests"], figures["served"]) == (len(log), len(served))
    waited = sum(row[4] - row[0] for row in served)
    assert figures["mean_wait_s"] == pytest.approx(waited / len(served))
    assert figures["driving_per_ride_s"] >= driven / len(served) - 0.001
    return driven / len(served)


@pytest.mark.parametrize("fleet, options", [
    ("15", ""), ("90", ""), ("15", "--pool"), ("40", "--policy=nearest"),
    ("40", "--policy=nearest --pool"), ("40", "--realistic"), ("25", "--realistic --pool"),
    ("25", "--mixed-drivers --no-map --pool")])
def test_every_log_is_physically_possible(grid, fleet, options):
    count = 500 if "nearest" in options else 200
    keep_first_trips(grid, count)
    figures, log = simulate(grid, "--fleet", fleet, *options.split())
    least_s = verify(figures, log, shortest_times(grid / "grid_edges.csv"), "--pool" in options)
    assert len(log) == count
    if options == "--policy=nearest":
        assert figures["driving_per_ride_s"] == pytest.approx(least_s)


def test_advice_shortens_the_wait_and_pooling_serves_more(grid):
    keep_first_trips(grid, 300)
    nearest, _ = simulate(grid, "--fleet=90", "--policy=nearest")
    advised, _ = simulate(grid, "--fleet=90")
    assert advised["served"] >= nearest["served"]
    assert advised["mean_wait_s"] < 0.7 * nearest["mean_wait_s"]
    solo, _ = simulate(grid, "--fleet=25")
    pooled, _ = simulate(grid, "--fleet=25", "--pool")
    assert pooled["served"] > 1.3 * solo["served"]


@pytest.mark.parametrize("options, mechanism", [
    ("--fleet=40", "next-trip"), ("--fleet=20 --pool", "planning"),
    *(("--fleet=60 --mixed-drivers", each)
      for each in ("projection", "record", "seniority", "follow-up"))])
def test_each_mechanism_can_be_switched_off(grid, options, mechanism):
    keep_first_trips(grid, 130)
    figures, log = simulate(grid, *options.split(), "--without", mechanism)
    verify(figures, log, shortest_times(grid / "grid_edges.csv"), "--pool" in options)
    assert log != simulate(grid, *options.split())[1]


def test_last_weeks_trips_bring_cars_to_a_rush_before_it_begins(grid):
    """Cars start in the south, and half an hour later a train comes in at the far north."""
    def day(seed):
        draw = random.Random(seed)
        return TRIPS_HEADER + "".join(
            [trip_line(i, (0, i % SIDE), (1, i % SIDE)) for i in range(30)]
            + [trip_line(1800 + i, (11, draw.randrange(4)), (8, 5)) for i in range(20)])

    (grid / "trips.csv").write_text(day(1))
    (grid / "last-week.csv").write_text(day(2).replace("05-04", "04-27"))
    unwarned, _ = simulate(grid, "--fleet=30")
    warned, _ = simulate(grid, "--fleet=30", "--history=last-week.csv")
    assert warned["served"] == 50 and unwarned["served"] < 45


def test_earnings_and_the_time_of_rounds_are_reported(grid):
    keep_first_trips(grid, 50)
    figures, _ = simulate(grid, "--fleet=40", "--realistic", "--time-rounds")
    for spread in (figures["earnings_per_hour"], figures["round_cpu_ms"]):
        assert 0 <= spread["p10"] <= spread["p50"] <= spread["p90"] <= spread["most"] > 0


def test_the_policy_sees_no_future_request(grid):
    _, whole = simulate(grid, "--fleet=60")
    keep_first_trips(grid, 300)
    _, early = simulate(grid, "--fleet=60")
    settled = [row for row in early if row[0] < early[-1][0] - 300]
    assert settled == whole[:len(settled)]


def test_a_request_needs_only_a_time_and_two_different_nodes(grid):
    (grid / "trips.csv").write_text(
        TRIPS_HEADER + trip_line(0, (0, 0), (1, 1), duration_s=0)
        + trip_line(1, (0, 0), (1, 1), duration_s=20000)
        + trip_line(2, (0, 0), (0.1, 0.1)) + trip_line(3, (0, 0), (-0.7, 3))
        + trip_line(86400, (0, 0), (1, 1)) + trip_line(5, (0.2, 0), (2, 2))[:-4])
    _, log = simulate(grid, "--fleet=1")
    assert [row[:3] for row in log] == [
        [0, junction(0, 0), junction(1, 1)], [1, junction(0, 0), junction(1, 1)],
        [5, junction(0, 0), junction(2, 2)]]
    assert len(simulate(grid, "--fleet=1", "--day=2020-05-05")[1]) == 1


def test_roads_may_be_saved_by_a_spreadsheet(grid):
    keep_first_trips(grid, 100)
    expected = simulate(grid, "--fleet=30")
    nodes = [line.split(",") for line in (grid / "grid_nodes.csv").read_text().splitlines()]
    (grid / "grid_nodes.csv").write_text("\ufeffJunctions\r\n\r\nLon;Lat;ID\r\n" + "".join(
        ";".join(reversed(node)).replace(".", ",") + "\r\n" for node in reversed(nodes)))
    assert simulate(grid, "--fleet=30") == expected


@pytest.mark.parametrize("file, line, message", [
    ("nodes", "100,50,8", "grid_nodes.csv line 145: node 100 is also on line 1"),
    ("nodes", "5,95,8", 'line 145: latitude is "95", not a number from -90 to 90'),
    ("nodes", "5,50,8", "grid_edges.csv has no way from node 100 to node 5"),
    ("edges", "100,5,8", "line 529: node 5 is not in the file of nodes"),
    ("edges", "100,107,-1", 'line 529: seconds is "-1"'),
    ("edges", "100,107", 'line 529: seconds is ""'),
    ("edges", "100,107,1,5", "line 529: has 4 values"),
])
def test_a_bad_road_is_named(grid, file, line, message):
    with open(grid / f"grid_{file}.csv", "a") as roads:
        print(line, file=roads)
    done = run(grid, "--fleet=1")
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("options, message", [
    ("--fleet=501", "--fleet must be at most 500"),
    ("--fleet=0", "fleet"),
    ("--fleet=1 --day=2020-01-01", "no trips on these roads on that day"),
    ("--fleet=1 --day=soon", "--day must be a date"),
    ("--fleet=1 --policy=best", "--policy must be assignment or nearest"),
    ("--fleet=1 --without=luck", 'cannot switch off "luck"'),
    ("--fleet=1 --history=absent.csv", "absent.csv cannot be read"),
    ("--fleet=1 --history=trips.csv", "must be another file"),
    ("--fleet=1 --log=no/such/folder", "cannot write no/such/folder"),
    ("--fleet=1 --roads=absent", "absent_nodes.csv cannot be read"),
    ("--fleet=1 --trips=grid_nodes.csv", "has no header"),
])
def test_a_bad_option_is_named(grid, options, message):
    done = run(grid, *options.split())
    assert done.returncode == 2 and message in done.stderr


def test_a_few_minutes_of_new_york(data, tmp_path):
    figures, log = simulate(
        tmp_path, "--day=2016-03-01", "--fleet=60", "--pool", roads=data / "roads/manhattan",
        trips=data / "trips/nyc_yellow_2016-03-10_0707-0828.csv")
    verify(figures, log, shortest_times(data / "roads/manhattan_edges.csv"), pooled=True)
    assert figures["served"] > 60
