"""What the clients asked, and what they were told."""

import collections
import dataclasses
import json
import pathlib
from typing import Any, Iterator, Literal, NamedTuple

Outcome = Literal["ok", "failed", "unknown"]
Json = dict[str, Any]


class Attempt(NamedTuple):
    """The status is 0 if no reply came. The code is a refusal's."""

    sent_at: float
    ended_at: float
    status: int
    code: str

    @property
    def outcome(self) -> Outcome:
        if 200 <= self.status < 300:
            return "ok"
        is_certain = 400 <= self.status < 500 or self.code in ("unavailable", "overloaded")
        return "failed" if is_certain else "unknown"

    @property
    def is_answer(self) -> bool:
        """As against a reason to try again."""
        return 0 < self.status < 500 and self.status != 429


@dataclasses.dataclass(slots=True)
class Write:
    """All the attempts under one idempotency key. Its effect is what it leaves in the database if
    it is applied, in the words of effects.sql."""

    key: str
    effect: str
    attempts: list[Attempt] = dataclasses.field(default_factory=list)
    reply: Json = dataclasses.field(default_factory=dict)

    @property
    def was_in_doubt(self) -> bool:
        return not self.attempts or any(each.outcome == "unknown" for each in self.attempts)

    @property
    def outcome(self) -> Outcome:
        """An attempt that got no answer may still be on its way when a later one is refused."""
        if any(attempt.outcome == "ok" for attempt in self.attempts):
            return "ok"
        return "unknown" if self.was_in_doubt else "failed"


class History:
    def __init__(self) -> None:
        self.writes: list[Write] = []
        self.attempts: collections.Counter[Outcome] = collections.Counter()
        self.hang_ups = 0
        self.trips = 0
        self.links = 0
        self.offers: collections.Counter[str] = collections.Counter()  # by how each was heard of
        self.reported_at: dict[str, list[float]] = collections.defaultdict(list)
        self.winners_seen: dict[str, set[tuple[str, object]]] = collections.defaultdict(set)
        self.wrong_replies: list[str] = []

    def acknowledged(self, *kinds: str) -> Iterator[Write]:
        """By the first word of their effects."""
        for write in self.writes:
            if write.effect.partition(" ")[0] in kinds and write.outcome == "ok":
                yield write

    def save(self, path: pathlib.Path) -> None:
        with path.open("w") as file:
            for write in self.writes:
                line = [write.key, write.effect, write.outcome, write.attempts, write.reply]
                print(json.dumps(line), file=file)
