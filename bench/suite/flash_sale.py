"""A stampede of buyers on one sale, against pgbench locking a row for each order."""

import contextlib
import functools
import json
import time
from typing import Any, Iterator

from .calls import Call, Reply
from .market import TERMS, Rush, add_costs, add_memory, instant, race_baseline, rush, stranger
from .mishaps import LABEL, rush_through_mishaps
from .options import Options
from .results import Result
from .rides import check_invariants
from .rides_beside import compare_rides
from .target import Target, progress


@contextlib.contextmanager
def open_sale(target: Target, stock: int, **more: int) -> Iterator[str]:
    terms = dict(TERMS, stock=stock, price=100, hold_s=3600, **more)
    sale = target.call("POST", "/v1/sales", terms)["id"]
    try:
        yield sale
    finally:
        target.call("PATCH", f"/v1/sales/{sale}", {"closes_at": instant(time.time())})


def wishes(sale: str, buyers: int) -> list[Call]:
    path = f"/v1/sales/{sale}/orders"
    return [Call("POST", path, "rider", stranger(), {"quantity": 1}) for _ in range(buyers)]


def judge(
    result: Result,
    calls: list[Call],
    replies: list[Reply],
    sale: dict[str, int],
    orders: list[Any],
    label: str = "",
) -> None:
    """What the buyers were told, against the sale and the orders that the API shows afterwards."""
    told = [(c.caller, json.loads(r.text)["id"]) for c, r in zip(calls, replies) if r.status == 201]
    kept = [(order["buyer_id"], order["id"]) for order in orders if order["status"] == "held"]
    held = sum(order["quantity"] for order in orders)
    for claim, holds in {
        "Every buyer got an order or sold_out": all(
            reply.status == 201 or reply.code == "sold_out" for reply in set(replies)
        ),
        "Nothing is oversold": max(len(told), held) <= sale["stock"],
        "No stock is stranded": held >= min(sale["stock"], len(calls))
        and sale["remaining"] == max(sale["stock"] - held, 0),
        "The orders are exactly those that buyers were told of": sorted(told) == sorted(kept),
    }.items():
        result.judge(label + claim, holds)


def audit(
    target: Target, result: Result, sale: str, calls: list[Call], told: list[Reply], label: str = ""
) -> None:
    orders = list(target.listed("/v1/orders", sale_id=sale))
    judge(result, calls, told, target.call("GET", f"/v1/sales/{sale}"), orders, label)


def turn(target: Target, result: Result, buyers: int, stock: int, **options: object) -> Rush:
    with open_sale(target, stock) as sale:
        calls = wishes(sale, buyers)
        done = rush(target, calls, **options)
    audit(target, result, sale, calls, done.replies)
    return done


def sell_out(target: Target, options: Options, result: Result) -> None:
    keyings: dict[str, dict[str, bool]] = {"": {}, ", with keys": {"keyed": True}}
    for how, keying in keyings.items():
        name = f"{options.buyers:,} buyers for {options.stock:,} items{how}"
        progress(name)
        rushes = [
            turn(target, result, options.buyers, options.stock, **keying)
            for _ in range(options.turns)
        ]
        result.add(f"{name}: answers", (r.load.sent / r.load.seconds for r in rushes), "/s")
        add_costs(result, rushes)


def sell_through_mishaps(target: Target, options: Options, result: Result) -> None:
    """With stock for half the buyers, so that both mishaps come while there is some to oversell."""
    with open_sale(target, (options.buyers + 1) // 2) as sale:
        calls = wishes(sale, options.buyers)
        replies = rush_through_mishaps(target, result, calls)
    audit(target, result, sale, calls, replies, LABEL)


def run(target: Target, options: Options, result: Result) -> None:
    sell_out(target, options, result)
    ample = functools.partial(turn, target, result, options.buyers, 2 * options.buyers)
    race_baseline(target, options, result, "order", ample)
    if target.state:
        sell_through_mishaps(target, options, result)
        with open_sale(target, 10**9, per_buyer_limit=10**9) as sale:
            compare_rides(target, options, result, wishes(sale, options.buyers))
    add_memory(target, result)
    check_invariants(target, result)
