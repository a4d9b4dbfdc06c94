"""Refuses at the door what there is no room for, so that waits and memory stay bounded."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cachetools import TTLCache
from pydantic import BaseModel, ConfigDict, Field

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import OverloadedError, TooLargeError

MAX_MESSAGES = 50_000
_BURST_SECONDS = 10
_SMALL_BYTES = 256 * 1024


class LimitSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    running_calls: int = Field(default=16, ge=1)
    waiting_calls: int = Field(default=48, ge=0)
    held_megabytes: int = Field(default=256, ge=1)
    calls_per_second: float = Field(default=50, gt=0)
    deadline_seconds: float = Field(default=600, gt=0)


def check_count(count: int) -> None:
    if count > MAX_MESSAGES:
        raise TooLargeError("TOO_MANY_MESSAGES", f"A request holds at most {MAX_MESSAGES:,} messages.")


class Admission:
    """Each kind of call has places of its own, so that slow explanations cannot crowd out sorts."""

    def __init__(self, limits: LimitSettings) -> None:
        self._limits = limits
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(limits.running_calls))
        self._allowances: TTLCache[tuple[str, str], tuple[float, float]] = TTLCache(100_000, _BURST_SECONDS)
        self._held = 0
        self.admitted: Counter[str] = Counter()

    @asynccontextmanager
    async def place(self, action: str, caller: Caller) -> AsyncIterator[None]:
        if caller.authenticated:
            self._spend_allowance(caller)
        if self.admitted[action] >= self._limits.running_calls + self._limits.waiting_calls:
            raise OverloadedError("OVERLOADED", "The service is full. Try again shortly.")
        self.admitted[action] += 1
        try:
            async with self._turns[action]:
                yield
        finally:
            self.admitted[action] -= 1

    def hold(self, more: int, already: int) -> None:
        """Count bytes of a request as they arrive. A small request is let in however much the large ones hold."""
        if already + more > _SMALL_BYTES and self._held + more > self._limits.held_megabytes * 2**20:
            raise OverloadedError("OVERLOADED", "The service holds too many large requests. Try again shortly.")
        self._held += more

    def release(self, size: int) -> None:
        self._held -= size

    def _spend_allowance(self, caller: Caller) -> None:
        rate, now, who = self._limits.calls_per_second, time.monotonic(), (caller.tenant, caller.subject)
        most = max(1, rate * _BURST_SECONDS)
        left, then = self._allowances.get(who, (most, now))
        left = min(most, left + (now - then) * rate)
        if left < 1:
            raise OverloadedError("RATE_LIMITED", f"One caller may make {rate:g} calls a second. Slow down.")
        self._allowances[who] = (left - 1, now)
