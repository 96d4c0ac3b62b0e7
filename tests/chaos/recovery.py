"""Times how long the service takes to do all of its work again."""

import asyncio
import time

from .cluster import WITHIN_S, Stuck

CALM_S = 0.5


class Recovery:
    """The workload names each sign of health that it can give, and says when it sees one."""

    def __init__(self) -> None:
        self.signs: set[str] = set()
        self.awaited: set[str] = set()
        self.since = self.well_at = self.troubled_at = 0.0

    def note_sign(self, sign: str, begun_at: float) -> None:
        if sign in self.awaited and begun_at >= self.since:
            self.awaited.remove(sign)
            self.well_at = max(self.well_at, time.time())

    def note_trouble(self, sent_at: float) -> None:
        self.well_at = max(self.well_at, sent_at)
        self.troubled_at = time.time()

    def begin(self) -> None:
        self.since = self.well_at = time.time()
        self.awaited = set(self.signs)

    async def seconds(self) -> float:
        """Until every sign has come from work begun since, and calls have stopped failing."""
        while self.awaited or time.time() < self.troubled_at + CALM_S:
            if time.time() > self.since + WITHIN_S:
                missing = ", ".join(sorted(self.awaited)) or "end to the failures"
                raise Stuck(f"after {WITHIN_S} s there was still no {missing}")
            await asyncio.sleep(0.02)
        return self.well_at - self.since
