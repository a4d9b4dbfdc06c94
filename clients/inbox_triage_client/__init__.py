"""Typed sync and async clients for inbox-triage. They need only grpcio and protobuf.

The other services' clients are in the modules named for them, and every message is in `v1`.
"""

from inbox_triage_client.transport import ServiceError
from inbox_triage_client.triage import AsyncTriageClient, TriageClient
from inbox_triage_client.v1.triage_pb2 import InboxItem, PlainMessage, SortInboxRequest, SortInboxResponse

__all__ = [
    "AsyncTriageClient",
    "InboxItem",
    "PlainMessage",
    "ServiceError",
    "SortInboxRequest",
    "SortInboxResponse",
    "TriageClient",
]
