"""Outgoing HTTP with retries. Redirects are never followed, and errors never quote an address or a body."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from inbox_triage.inbox.documents import check_size
from inbox_triage.inbox.errors import UnavailableError

_WORTH_RETRYING = frozenset({408, 429, 500, 502, 503, 504})
_LONGEST_WAIT = 60

logging.getLogger("httpx").setLevel(logging.WARNING)  # at INFO it logs each address, and those hold patient ids


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


class Web:
    """One remote party. `name` is how errors speak of it: "The FHIR server"."""

    def __init__(
        self,
        name: str,
        url: str,
        *,
        timeout: float,
        retries: int,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self._name = name
        self._timeout = timeout
        self._retries = retries
        self._sleep = sleep
        self._quiet_until = datetime.now(UTC)
        # Plain HTTP is for this machine only, and must not leave it through a proxy.
        self._client = httpx.AsyncClient(timeout=timeout, trust_env=url.lower().startswith("https:"))

    async def send(self, method: str, url: str | httpx.URL, **options: Any) -> Reply:
        """Return any final reply; raise UnavailableError if the party stays down or busy."""
        for attempt in range(self._retries + 1):
            if datetime.now(UTC) < self._quiet_until:
                raise UnavailableError("REMOTE_BUSY", f"{self._name} asked us to wait (Retry-After).")
            wait = 0.5 * 2**attempt * random.uniform(1, 1.25)
            try:
                reply = await self._once(method, url, options)
            except (httpx.HTTPError, TimeoutError) as error:
                problem = f"{self._name} cannot be reached ({type(error).__name__})."
            else:
                if reply.status not in _WORTH_RETRYING:
                    return reply
                problem = f"{self._name} answered HTTP {reply.status}."
                asked = _retry_after(reply.headers.get("retry-after", ""))
                if asked > _LONGEST_WAIT:
                    self._quiet_until = datetime.fromtimestamp(datetime.now(UTC).timestamp() + asked, UTC)
                    break
                wait = max(wait, asked)
            if attempt < self._retries:
                await self._sleep(min(wait, _LONGEST_WAIT))
        raise UnavailableError("REMOTE_UNAVAILABLE", problem)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _once(self, method: str, url: str | httpx.URL, options: dict[str, Any]) -> Reply:
        body = bytearray()
        async with asyncio.timeout(4 * self._timeout), self._client.stream(method, url, **options) as response:
            async for chunk in response.aiter_bytes():
                body += chunk
                check_size(len(body))
        return Reply(response.status_code, response.headers, bytes(body))


def header_time(text: str) -> datetime | None:
    with suppress(ValueError):
        time = parsedate_to_datetime(text)
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def same_origin(one: httpx.URL, other: httpx.URL) -> bool:
    return (one.scheme, one.host, one.port, one.userinfo) == (other.scheme, other.host, other.port, other.userinfo)


def _retry_after(text: str) -> float:
    """Seconds, from a number or a date; an hour at most, so that one bad header cannot stop the sync for good."""
    time = header_time(text)
    seconds = float(text) if text.isdecimal() else (time - datetime.now(UTC)).total_seconds() if time else 0
    return min(seconds, 3600)
