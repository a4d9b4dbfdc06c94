"""How the arena's commands reach it: on the local store or on a server, through the same requests."""

import asyncio
import getpass
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from inbox_triage.cli import options
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.documents import read_file
from inbox_triage.inbox.threads import open_threads
from inbox_triage.server.arena_messages import from_case
from inbox_triage.server.arena_service import build
from inbox_triage.server.auditor import Auditor
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.triage.intake import ReadOptions, read_intake
from inbox_triage.urgency.case import Case
from inbox_triage_client.arena import ArenaClient
from inbox_triage_client.v1 import arena_pb2 as pb


def call(method: str, request: Message | Sequence[Message], server: str | None, tenant: str) -> Any:
    """A sequence of requests is a stream. On the local store, the caller is the user who is logged in."""
    if not server:
        return asyncio.run(_call_here(method, request, Caller(tenant, getpass.getuser())))
    response = GetMessageClass(pb.DESCRIPTOR.message_types_by_name[f"{method}Response"])
    with options.remote(ArenaClient, server) as client:
        return client.call(
            f"ArenaService/{method}", request if isinstance(request, Message) else iter(request), response
        )


def patient_messages(files: Sequence[Path], profile: str) -> list[pb.ArenaMessage]:
    """The open messages of an inbox, read as `sort` reads them, oldest first."""
    now = datetime.now(UTC)
    intake = read_intake([read_file(file) for file in files], now, ReadOptions(profile))
    threads = sorted(open_threads(intake, now).threads, key=lambda thread: thread.waiting_since)
    return [from_case(Case("\n".join(message.text for message in t.open), t.latest.chart)) for t in threads]


async def _call_here(method: str, request: Message | Sequence[Message], caller: Caller) -> Any:
    async def stream(requests: Sequence[Message]) -> AsyncIterator[Message]:
        for each in requests:
            yield each

    async with aclosing(Parts(load_settings())) as parts:
        sent = request if isinstance(request, Message) else stream(request)
        response = await getattr(build(parts), method)(sent, caller)
        parts.shared(Auditor).record_command(caller.tenant, method)
        return response
