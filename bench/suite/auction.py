"""A stampede of bids on one auction, its close and its watchers, against pgbench locking a row."""

import contextlib
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Iterable, Iterator, NamedTuple

from .calls import Call, Reply, exchange
from .market import TERMS, Rush, add_costs, add_memory, instant, race_baseline, rush, stranger
from .mishaps import LABEL, rush_through_mishaps
from .options import Options
from .results import Result
from .rides import check_invariants
from .target import BenchError, Target, progress, wait_for

STEADY_RATE = 3334  # 100,000 in 30 s
JOINS_A_SECOND = 3000


class Shown(NamedTuple):
    """What the API has of a closed auction. Bids are newest first."""

    auction: dict[str, Any]
    bids: list[Any]
    orders: list[Any]


def judge(
    result: Result, calls: list[Call], replies: list[Reply], shown: Shown, label: str = ""
) -> None:
    """What the bidders were told, against what is shown afterwards."""
    sent: list[Any] = [call.body for call in calls]
    offers = [(body["amount"], call.caller) for body, call in zip(sent, calls)]
    codes = {reply: reply.code for reply in set(replies)}
    taken = [(json.loads(r.text), offer) for r, offer in zip(replies, offers) if r.status == 201]
    too_low = [offer[0] for r, offer in zip(replies, offers) if codes[r] == "bid_too_low"]
    taken.sort(key=lambda pair: -int(pair[0]["number"]))
    best = max((offer for _, offer in taken), default=(0, ""))
    lot, bids = shown.auction, shown.bids
    for claim, holds in {
        "Every bid was taken, too low or too late": all(
            reply.status == 201 or code in ("bid_too_low", "auction_closed")
            for reply, code in codes.items()
        ),
        "The history is exactly the bids that were acknowledged": taken
        == [(bid, (bid["amount"], bid["bidder_id"])) for bid in bids],
        "Bids rise, and none is after the close": all(bid["at"] <= lot["closes_at"] for bid in bids)
        and all(later["amount"] > earlier["amount"] for later, earlier in zip(bids, bids[1:])),
        "The highest bid won, and has the only order": (lot["price"], lot["winner_id"]) == best
        and [(order["amount"], order["buyer_id"]) for order in shown.orders] == [best]
        and max(too_low, default=0) <= best[0],
    }.items():
        result.judge(label + claim, holds)


@dataclass
class Lot:
    target: Target
    id: str

    @property
    def path(self) -> str:
        return f"/v1/auctions/{self.id}"

    def bids(self, amounts: Iterable[int]) -> list[Call]:
        path = f"{self.path}/bids"
        return [Call("POST", path, "rider", stranger(), {"amount": each}) for each in amounts]

    def close_at(self, epoch_s: float) -> float:
        """Gives the milliseconds from then until a rider, who reads caches, sees the winner."""
        rider = self.target.mint("rider", stranger())
        epoch_s = max(epoch_s, time.time() + 0.1)
        self.target.call("PATCH", self.path, {"closes_at": instant(epoch_s)})
        time.sleep(max(epoch_s - time.time() - 0.1, 0))  # the first read warms the caches

        def has_winner() -> object:
            return self.target.call("GET", self.path, None, rider)["winner_id"]

        wait_for("the winner", has_winner, every_s=0.025)
        return (time.time() - epoch_s) * 1000

    def audit(self, result: Result, calls: list[Call], told: list[Reply], label: str = "") -> None:
        bids = list(self.target.listed(f"{self.path}/bids"))
        orders = list(self.target.listed("/v1/orders", auction_id=self.id))
        judge(result, calls, told, Shown(self.target.call("GET", self.path), bids, orders), label)


@contextlib.contextmanager
def open_lot(target: Target) -> Iterator[Lot]:
    terms = dict(TERMS, opening_price=1, increment=1, closes_at=instant(time.time() + 7200))
    lot = Lot(target, target.call("POST", "/v1/auctions", terms)["id"])
    try:
        yield lot
    finally:
        with contextlib.suppress(BenchError):  # it has closed, unless something went wrong
            target.call("POST", f"{lot.path}/cancel", {})


def contested(count: int) -> list[int]:
    """A rising price that each bidder knows only roughly, so many bids are too low, or tie."""
    guesses = random.Random(count)
    return [number + guesses.randint(1, 20) for number in range(count)]


@dataclass
class Bench:
    target: Target
    options: Options
    result: Result
    closings_ms: list[float] = field(default_factory=list)

    def rising(self, **options: object) -> Rush:
        with open_lot(self.target) as lot:
            calls = lot.bids(range(1, self.options.bids + 1))
            done = rush(self.target, calls, **options)
            self.closings_ms.append(lot.close_at(0))
        lot.audit(self.result, calls, done.replies)
        return done

    def contest(self) -> None:
        """A twentieth more bids follow at the same pace, so that the close falls among them."""
        count = self.options.bids
        name = f"{count:,} contested bids in {count / STEADY_RATE:.2g} s"
        progress(name)
        with ThreadPoolExecutor() as pool, open_lot(self.target) as lot:
            calls = lot.bids(contested(count + count // 20))
            bidding = pool.submit(rush, self.target, calls, rate=STEADY_RATE)
            wait_for("a bid", lambda: self.target.call("GET", lot.path)["bid_count"], every_s=0.02)
            closing_ms = lot.close_at(time.time() + count / STEADY_RATE)
            done = bidding.result()
        lot.audit(self.result, calls, done.replies)
        load = done.load
        self.result.add(f"{name}: answers", [load.sent / load.seconds], "/s")
        self.result.add("  accepted", [load.succeeded], "")
        self.result.add("  after the close", [done.count("auction_closed")], "")
        add_costs(self.result, [done])
        self.result.add_percentile("  p99 of a refusal", [load.refusal_latency_ms], "99")
        self.result.add("  from the close to the winner", [closing_ms], "ms", at_most=1000)

    def bid_steadily(self, lot: Lot, name: str, first: int) -> tuple[list[Call], list[Reply]]:
        calls = lot.bids(range(first, first + STEADY_RATE * self.options.seconds))
        done = rush(self.target, calls, rate=STEADY_RATE)
        share = 100 * done.cpu_s["market-svc"] / done.load.seconds
        self.result.add(f"{STEADY_RATE:,} bids a second, {name}: market-svc's CPU", [share], "%")
        self.result.add_percentile("  p99 of a bid", [done.load.latency_ms], "99")
        return calls, done.replies

    def watch(self) -> None:
        """A stream ends with its auction, so the generator takes it for one long reply."""
        target, count = self.target, self.options.watchers
        progress(f"{count:,} watchers")
        with ThreadPoolExecutor() as pool, open_lot(target) as lot:
            calls, replies = self.bid_steadily(lot, "unwatched", 1)
            joins = [Call("GET", f"{lot.path}/stream", "rider", stranger()) for _ in range(count)]
            pace = {"connections": count, "rate": JOINS_A_SECOND, "seconds": 3600}
            watching = pool.submit(exchange, target, "market", joins, **pace)
            wait_for("the watchers", lambda: target.metrics("market")["flagfall_streams"] >= count)
            more_calls, more_replies = self.bid_steadily(lot, f"{count:,} watching", len(calls) + 1)
            closes_s = time.time() + 0.3
            lot.close_at(closes_s)
            wait_for("the end", lambda: not target.metrics("market")["flagfall_streams"], 60, 0.02)
            told_ms = (time.time() - closes_s) * 1000
            streams = [reply.text for reply in watching.result()[1]]
        lot.audit(self.result, calls + more_calls, replies + more_replies)
        events = sum(stream.count("event: auction") for stream in streams)
        self.result.add("  events a watcher", [events / count], "")
        self.result.add("  from the close until all are told", [told_ms], "ms")
        self.result.judge("Every watcher was told of a winner",
                          all('"winner_id":"' in stream for stream in streams))

    def bid_through_mishaps(self) -> None:
        with open_lot(self.target) as lot:
            calls = lot.bids(contested(self.options.bids))
            replies = rush_through_mishaps(self.target, self.result, calls)
            self.closings_ms.append(lot.close_at(0))
        lot.audit(self.result, calls, replies, LABEL)


def run(target: Target, options: Options, result: Result) -> None:
    bench = Bench(target, options, result)
    race_baseline(target, options, result, "bid", bench.rising)
    bench.contest()
    if target.state:
        bench.watch()
        bench.bid_through_mishaps()
    result.add("From the other closes to the winner", bench.closings_ms, "ms", at_most=1000)
    add_memory(target, result)
    check_invariants(target, result)
