"""Breaks each part in turn, under load, and checks what callers saw against what the database holds."""

import asyncio
import json
import time
from contextlib import closing
from typing import NamedTuple

import httpx
from tests.drill.cluster import faults
from tests.drill.load import MARKER, Load, vote

from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.store.audit import AuditTrail, Search
from inbox_triage.store.database import Database
from inbox_triage.store.marks import MarkStore
from inbox_triage.store.settings import StoreSettings


class Outage(NamedTuple):
    name: str
    sorts: int
    unmarked: int
    slowest: float
    recovery: float


class Findings(NamedTuple):
    outages: list[Outage]
    sorts: int
    writes: int
    failed_sorts: int
    incomplete_sorts: int
    lost_writes: int
    lost_audit_records: int
    leaks: int


async def until(condition, seconds=120):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.05)


async def run_drill(parts, outage_seconds, pause):
    load = Load(parts.replicas, parts.key)
    async with load.running(pause):
        await _normal_service(load, time.monotonic())
        outages = [await _outage(load, outage_seconds, *fault) for fault in faults(parts)]
    metrics = [httpx.get(f"{replica.ops_url}/metrics").text for replica in parts.replicas]
    said = "".join([*metrics, *load.errors, *(replica.log.read_text() for replica in parts.replicas)])
    return Findings(
        outages,
        len(load.sorts),
        len(load.votes) + len(load.marks),
        len(load.failed_sorts),
        sum(not sort.whole for sort in load.sorts),
        _lost_votes(parts, load) + _lost_marks(parts, load),
        await _lost_audit_records(parts, load),
        said.lower().count(MARKER.lower()),
    )


async def _outage(load, seconds, name, cause, end, degrades):
    begun = time.monotonic()
    await asyncio.to_thread(cause)
    broken = time.monotonic()
    await asyncio.sleep(seconds)
    await until(lambda: sum(sort.start > broken for sort in load.sorts) >= 8)
    during = [sort for sort in load.sorts if sort.start > broken]
    await asyncio.to_thread(end)
    back = time.monotonic()
    recovery = await _normal_service(load, back) - back
    slowest = max(sort.end - sort.start for sort in load.sorts if sort.end > begun)
    return Outage(name, len(during), sum(degrades and not sort.degraded for sort in during), slowest, recovery)


async def _normal_service(load, since):
    """When a vote was taken, and each replica began an unbroken run of three answers that are not degraded."""

    def first_of_run(replica):
        sorts = [sort for sort in load.sorts if sort.replica == replica and sort.start > since]
        last_degraded = max((sort.start for sort in sorts if sort.degraded), default=0)
        run = [sort.end for sort in sorts if sort.start > last_degraded]
        return min(run) if len(run) >= 3 else None

    def moments():
        return [
            first_of_run(0),
            first_of_run(1),
            min((at for at, _ in load.votes.values() if at > since), default=None),
        ]

    await until(lambda: all(moments()))
    return max(moments())


def _lost_votes(parts, load):
    """Sent again, a vote that the database still has is not recorded a second time."""
    lines = "\n".join(json.dumps(vote(name)) for name in load.votes)
    reply = httpx.post(f"{parts.replicas[0].url}/v1/votes:stream", content=lines, headers=load.headers, timeout=60)
    return len(load.votes) - int(reply.raise_for_status().json()["alreadyRecorded"])


def _lost_marks(parts, load):
    keys = [ThreadKey("", MARKER, name) for name in load.marks]
    assert keys, load.errors
    with closing(Database(StoreSettings(url=parts.database_url))) as db:
        return len(keys) - len(MarkStore(db).current("default", keys))


async def _lost_audit_records(parts, load):
    await until(lambda: not any(any(each.log.parent.glob("data/audit-spool/*.json")) for each in parts.replicas))
    with closing(Database(StoreSettings(url=parts.database_url))) as db:
        recorded = {event.request_id for event in AuditTrail(db).find(Search("default"), limit=10**6)}
    writes = [request_id for _, request_id in (*load.votes.values(), *load.marks.values())]
    return len({*writes, *(sort.request_id for sort in load.sorts)} - recorded)
