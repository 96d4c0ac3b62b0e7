"""The CPU that bookings take while they are searching, but not yet due for an offer."""

import datetime
import random
import time

from .calls import Call, fetch
from .crowd import add_city
from .one_spot import PROCESSES, booking, scattered
from .options import Options
from .processes import family_cpu_s
from .results import Result
from .rides import check_invariants
from .target import Target, private_only, progress, wait_for

obstacle = private_only
STACK_SETTINGS = {"FLAGFALL_FRESH_S": "600"}
CITY_M, AHEAD_S = 8000, 3000


def cores(target: Target, seconds: int) -> dict[str, float]:
    before_s = {name: family_cpu_s(target.pid(name)) for name in PROCESSES}
    time.sleep(seconds)
    return {name: (family_cpu_s(target.pid(name)) - before_s[name]) / seconds for name in PROCESSES}


def add_figures(result: Result, when: str, turns: list[dict[str, float]]) -> None:
    result.add(when, (sum(turn.values()) for turn in turns), "cores")
    for name in PROCESSES:
        result.add(f"  {name}", (turn[name] for turn in turns), "cores")


def run(target: Target, options: Options, result: Result) -> None:
    draw, people = random.Random(1), range(options.riders)
    add_city(target, lead_s=2 * AHEAD_S)
    places = {f"~car{number}": scattered(CITY_M, draw) for number in people}
    cars = [Call("POST", "/v1/locations", "driver", *each) for each in places.items()]
    fetch(target, "geo", cars)
    add_figures(result, "With no bookings", [cores(target, options.seconds)])

    at = (datetime.datetime.now().astimezone() + datetime.timedelta(seconds=AHEAD_S)).isoformat()
    rides = [booking(f"~rider{number}", scattered(CITY_M, draw), pickup_at=at) for number in people]
    fetch(target, "dispatch", rides)
    wait_for(
        "the searches to start",
        lambda: not target.call("GET", "/v1/trips", status="scheduled", limit=1)["trips"],
    )
    progress("They are all searching")
    # A minute by default, which is the longest that a booking goes without a look.
    turns = [cores(target, 12 * options.seconds) for _ in range(options.turns)]
    add_figures(result, f"With {options.riders:,} bookings", turns)
    result.judge("None was offered early", not target.metrics("trip")["flagfall_offers_made_total"])
    check_invariants(target, result)
