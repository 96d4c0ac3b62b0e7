"""All that the checks look at: the clients' history, and the database once it is at rest."""

import collections
import pathlib
from typing import NamedTuple, Optional

from .cluster import COPIES, Cluster
from .history import History


class Event(NamedTuple):
    trip_id: str
    version: int
    at: float
    status: str
    action: str
    actor: str
    driver_id: Optional[str]
    rider_id: str
    product: str
    seats: int


EVENTS = """
    SELECT trip_id::text, event.version, date_part('epoch', at), event.status, action, actor,
           event.driver_id, rider_id, product, (ride #> '{needs,seats}')::integer
    FROM trips.events AS event JOIN trips.trips ON id = trip_id ORDER BY at, event.version"""
KEYS = """
    SELECT key, date_part('epoch', created_at) FROM trips.idempotency_keys
    UNION ALL SELECT key, date_part('epoch', created_at) FROM market.idempotency_keys"""
ORDERS = "SELECT id::text, status FROM market.orders"
WINNERS = "SELECT id::text, winner_id, price FROM market.auctions WHERE status = 'closed'"


class Evidence:
    def __init__(self, history: History, cluster: Cluster) -> None:
        self.history = history
        effects = cluster.sql(pathlib.Path(__file__).with_name("effects.sql").read_text())
        self.effects = collections.Counter(effect for effect, in effects)
        self.events = [Event(*row) for row in cluster.sql(EVENTS)]
        self.trips: dict[str, dict[int, Event]] = collections.defaultdict(dict)
        for event in self.events:
            self.trips[event.trip_id][event.version] = event
        self.keys_stored_at: dict[str, float] = dict(cluster.sql(KEYS))
        self.orders: dict[str, str] = dict(cluster.sql(ORDERS))
        self.winners = {lot: (winner, price) for lot, winner, price in cluster.sql(WINNERS)}
        self.logs = {
            name: (cluster.state / f"{name}.log").read_text(errors="replace")
            for name in [*COPIES, *cluster.postgres_names()]
        }
