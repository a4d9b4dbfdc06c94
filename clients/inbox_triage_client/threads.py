"""Clients of ThreadService."""

from inbox_triage_client.transport import AsyncClient, Client
from inbox_triage_client.v1 import thread_pb2 as pb
from inbox_triage_client.v1.triage_pb2 import InboxItem


def seen(item: InboxItem) -> pb.SeenThread:
    """Name an item's thread, with the messages that it showed."""
    return pb.SeenThread(source=item.source, patient=item.patient, id=item.id, fingerprints=item.fingerprints)


class ThreadClient(Client):
    def claim_thread(self, request: pb.ClaimThreadRequest) -> pb.ClaimThreadResponse:
        return self.call("ThreadService/ClaimThread", request, pb.ClaimThreadResponse)

    def release_thread(self, request: pb.ReleaseThreadRequest) -> pb.ReleaseThreadResponse:
        return self.call("ThreadService/ReleaseThread", request, pb.ReleaseThreadResponse)

    def handle_thread(self, request: pb.HandleThreadRequest) -> pb.HandleThreadResponse:
        return self.call("ThreadService/HandleThread", request, pb.HandleThreadResponse)

    def reopen_thread(self, request: pb.ReopenThreadRequest) -> pb.ReopenThreadResponse:
        return self.call("ThreadService/ReopenThread", request, pb.ReopenThreadResponse)

    def override_level(self, request: pb.OverrideLevelRequest) -> pb.OverrideLevelResponse:
        return self.call("ThreadService/OverrideLevel", request, pb.OverrideLevelResponse)

    def withdraw_override(self, request: pb.WithdrawOverrideRequest) -> pb.WithdrawOverrideResponse:
        return self.call("ThreadService/WithdrawOverride", request, pb.WithdrawOverrideResponse)

    def get_thread_history(self, request: pb.GetThreadHistoryRequest) -> pb.GetThreadHistoryResponse:
        return self.call("ThreadService/GetThreadHistory", request, pb.GetThreadHistoryResponse)


class AsyncThreadClient(AsyncClient):
    async def claim_thread(self, request: pb.ClaimThreadRequest) -> pb.ClaimThreadResponse:
        return await self.call("ThreadService/ClaimThread", request, pb.ClaimThreadResponse)

    async def release_thread(self, request: pb.ReleaseThreadRequest) -> pb.ReleaseThreadResponse:
        return await self.call("ThreadService/ReleaseThread", request, pb.ReleaseThreadResponse)

    async def handle_thread(self, request: pb.HandleThreadRequest) -> pb.HandleThreadResponse:
        return await self.call("ThreadService/HandleThread", request, pb.HandleThreadResponse)

    async def reopen_thread(self, request: pb.ReopenThreadRequest) -> pb.ReopenThreadResponse:
        return await self.call("ThreadService/ReopenThread", request, pb.ReopenThreadResponse)

    async def override_level(self, request: pb.OverrideLevelRequest) -> pb.OverrideLevelResponse:
        return await self.call("ThreadService/OverrideLevel", request, pb.OverrideLevelResponse)

    async def withdraw_override(self, request: pb.WithdrawOverrideRequest) -> pb.WithdrawOverrideResponse:
        return await self.call("ThreadService/WithdrawOverride", request, pb.WithdrawOverrideResponse)

    async def get_thread_history(self, request: pb.GetThreadHistoryRequest) -> pb.GetThreadHistoryResponse:
        return await self.call("ThreadService/GetThreadHistory", request, pb.GetThreadHistoryResponse)
