"""Clients of ArenaService."""

from collections.abc import AsyncIterable, Iterable

from inbox_triage_client.transport import AsyncClient, Client
from inbox_triage_client.v1 import arena_pb2 as pb


class ArenaClient(Client):
    def create_battle(self, request: pb.CreateBattleRequest) -> pb.CreateBattleResponse:
        return self.call("ArenaService/CreateBattle", request, pb.CreateBattleResponse)

    def continue_battle(self, request: pb.ContinueBattleRequest) -> pb.ContinueBattleResponse:
        return self.call("ArenaService/ContinueBattle", request, pb.ContinueBattleResponse)

    def get_battle(self, request: pb.GetBattleRequest) -> pb.GetBattleResponse:
        return self.call("ArenaService/GetBattle", request, pb.GetBattleResponse)

    def submit_vote(self, request: pb.SubmitVoteRequest) -> pb.SubmitVoteResponse:
        return self.call("ArenaService/SubmitVote", request, pb.SubmitVoteResponse)

    def stream_votes(self, requests: Iterable[pb.StreamVotesRequest]) -> pb.StreamVotesResponse:
        """Only the response acknowledges the votes. After an error, send them again under the same request ids."""
        return self.call("ArenaService/StreamVotes", iter(requests), pb.StreamVotesResponse)

    def get_leaderboard(self, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
        return self.call("ArenaService/GetLeaderboard", request, pb.GetLeaderboardResponse)

    def list_training_pairs(self, request: pb.ListTrainingPairsRequest) -> pb.ListTrainingPairsResponse:
        return self.call("ArenaService/ListTrainingPairs", request, pb.ListTrainingPairsResponse)

    def create_safety_review(self, request: pb.CreateSafetyReviewRequest) -> pb.CreateSafetyReviewResponse:
        return self.call("ArenaService/CreateSafetyReview", request, pb.CreateSafetyReviewResponse)

    def get_safety_review(self, request: pb.GetSafetyReviewRequest) -> pb.GetSafetyReviewResponse:
        return self.call("ArenaService/GetSafetyReview", request, pb.GetSafetyReviewResponse)

    def submit_safety_grades(self, request: pb.SubmitSafetyGradesRequest) -> pb.SubmitSafetyGradesResponse:
        return self.call("ArenaService/SubmitSafetyGrades", request, pb.SubmitSafetyGradesResponse)

    def get_safety_report(self, request: pb.GetSafetyReportRequest) -> pb.GetSafetyReportResponse:
        return self.call("ArenaService/GetSafetyReport", request, pb.GetSafetyReportResponse)


class AsyncArenaClient(AsyncClient):
    async def create_battle(self, request: pb.CreateBattleRequest) -> pb.CreateBattleResponse:
        return await self.call("ArenaService/CreateBattle", request, pb.CreateBattleResponse)

    async def continue_battle(self, request: pb.ContinueBattleRequest) -> pb.ContinueBattleResponse:
        return await self.call("ArenaService/ContinueBattle", request, pb.ContinueBattleResponse)

    async def get_battle(self, request: pb.GetBattleRequest) -> pb.GetBattleResponse:
        return await self.call("ArenaService/GetBattle", request, pb.GetBattleResponse)

    async def submit_vote(self, request: pb.SubmitVoteRequest) -> pb.SubmitVoteResponse:
        return await self.call("ArenaService/SubmitVote", request, pb.SubmitVoteResponse)

    async def stream_votes(
        self, requests: Iterable[pb.StreamVotesRequest] | AsyncIterable[pb.StreamVotesRequest]
    ) -> pb.StreamVotesResponse:
        """Only the response acknowledges the votes. After an error, send them again under the same request ids."""
        return await self.call("ArenaService/StreamVotes", requests, pb.StreamVotesResponse)

    async def get_leaderboard(self, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
        return await self.call("ArenaService/GetLeaderboard", request, pb.GetLeaderboardResponse)

    async def list_training_pairs(self, request: pb.ListTrainingPairsRequest) -> pb.ListTrainingPairsResponse:
        return await self.call("ArenaService/ListTrainingPairs", request, pb.ListTrainingPairsResponse)

    async def create_safety_review(self, request: pb.CreateSafetyReviewRequest) -> pb.CreateSafetyReviewResponse:
        return await self.call("ArenaService/CreateSafetyReview", request, pb.CreateSafetyReviewResponse)

    async def get_safety_review(self, request: pb.GetSafetyReviewRequest) -> pb.GetSafetyReviewResponse:
        return await self.call("ArenaService/GetSafetyReview", request, pb.GetSafetyReviewResponse)

    async def submit_safety_grades(self, request: pb.SubmitSafetyGradesRequest) -> pb.SubmitSafetyGradesResponse:
        return await self.call("ArenaService/SubmitSafetyGrades", request, pb.SubmitSafetyGradesResponse)

    async def get_safety_report(self, request: pb.GetSafetyReportRequest) -> pb.GetSafetyReportResponse:
        return await self.call("ArenaService/GetSafetyReport", request, pb.GetSafetyReportResponse)
