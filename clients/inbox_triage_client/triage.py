"""Clients of TriageService."""

from inbox_triage_client.transport import AsyncClient, Client
from inbox_triage_client.v1.triage_pb2 import SortInboxRequest, SortInboxResponse

_SORT = "TriageService/SortInbox"


class TriageClient(Client):
    def sort_inbox(self, request: SortInboxRequest) -> SortInboxResponse:
        return self.call(_SORT, request, SortInboxResponse)


class AsyncTriageClient(AsyncClient):
    async def sort_inbox(self, request: SortInboxRequest) -> SortInboxResponse:
        return await self.call(_SORT, request, SortInboxResponse)
