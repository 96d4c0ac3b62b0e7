"""What Porto's streets add to dispatch-svc's quotes and matching."""

import contextlib
import random

from ..calls import Call, fetch, send
from ..database import Database
from ..one_spot import Turn
from ..options import Options
from ..processes import own_cpu_s
from ..results import Result
from ..rides import cancel_trips
from ..target import Target, progress, wait_for
from .maps import Pair, Point, as_json, draw_city, points_of, reference_routes, remove_map
from .serving import nearest

CENTRE = (41.155, -8.62)
CARS_A_RIDER = 4


def ask(path: str, rider: str, pair: Pair, product: str) -> Call:
    ride = {"pickup": as_json(pair[0]), "dropoff": as_json(pair[1]), "product": product}
    return Call("POST", path, "rider", rider, ride)


def play(turn: Turn, product: str, downtown: list[Point], riders: int) -> dict[str, float]:
    """Milliseconds of CPU for each rider. Half of the pooled riders find cars under way."""
    draw, target = random.Random(3), turn.target

    def somewhere() -> Point:
        lat, lon = draw.choice(downtown)
        return lat + draw.gauss(0, 0.002), lon + draw.gauss(0, 0.002)

    def book(group: str) -> None:
        fetch(
            target,
            "dispatch",
            [
                ask(
                    "/v1/ride-requests",
                    f"{turn.tag}{group}{number}",
                    (somewhere(), somewhere()),
                    product,
                )
                for number in range(riders // 2)
            ],
        )
        wait_for("offers", lambda: max(turn.waits_s(group)[: riders * 45 // 100]) < 600)

    cars = turn.park("crowd", [as_json(somewhere()) for _ in range(CARS_A_RIDER * riders)])
    dispatch = target.pid("dispatch-svc")
    before_s = own_cpu_s(dispatch)
    book("first")
    offers = turn.database.value(
        """SELECT coalesce(json_object_agg(id, driver_id), '{}') FROM trips.offers
           WHERE status = 'pending'"""
    )
    accepts = [Call("POST", f"/v1/offers/{id}/accept", "driver", car) for id, car in offers.items()]
    fetch(target, "trip", accepts)
    turn.database.drain_outbox()
    book("second")
    booking_ms = 1000 * (own_cpu_s(dispatch) - before_s) / riders
    quotes = [
        ask("/v1/quotes", f"~asker{number}", (somewhere(), somewhere()), product)
        for number in range(riders)
    ]
    quoting = send(target, "dispatch", quotes, watch=[dispatch], connections=4)
    cancel_trips(target)
    turn.clear_away(cars)
    return {"quoted": quoting.cpu_us(0) / 1000, "booked and matched": booking_ms}


def run(target: Target, options: Options, result: Result) -> None:
    """Porto's map is there already, and is removed halfway."""
    points = points_of(reference_routes("porto"))
    draw_city(target, points, dispatch={"offer_s": 600})
    downtown = nearest(points, CENTRE, 200)
    with contextlib.closing(Database(target)) as database:
        for source in ("map", "estimate"):
            for product in ("ride", "pool"):
                progress(f"Quoting and matching, {product}, by the {source}")
                turns = [
                    play(
                        Turn(target, database, f"~{source}.{product}.{number}."),
                        product,
                        downtown,
                        options.riders // 4,
                    )
                    for number in range(options.turns)
                ]
                for step in turns[0]:
                    name = f"dispatch-svc's CPU, a {product} {step}, by the {source}"
                    result.add(name, (turn[step] for turn in turns), "ms")
            if source == "map":
                remove_map(target)
