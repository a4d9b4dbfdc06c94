"""ArenaService: converts, delegates and converts back."""

import asyncio
from collections.abc import AsyncIterator

from inbox_triage.arena.arena import Arena
from inbox_triage.arena.ballot_box import VOTES_PER_COMMIT
from inbox_triage.arena.records import BattleKind, Problem, Receipt, Vote
from inbox_triage.arena.reviews import REVIEWERS, SAMPLE_SIZE
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import InvalidInputError, TooLargeError
from inbox_triage.server import arena_messages as convert
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import rpc
from inbox_triage_client.v1 import arena_pb2 as pb

PAGE_SIZE = 500
MOST_PROBLEMS = 10_000
_BYTES_PER_COMMIT = 8 * 2**20


class ArenaServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["ArenaService"]

    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    @rpc("/v1/battles:create", Role.INTEGRATION, Role.CLINICIAN)
    async def CreateBattle(self, request: pb.CreateBattleRequest, caller: Caller) -> pb.CreateBattleResponse:
        battles, cases = self._arena.battles, [convert.to_case(message) for message in request.messages]
        match convert.to_kind(request.kind):
            case BattleKind.MESSAGES:
                battle = await battles.of_messages(caller, cases, request.voter_id)
            case BattleKind.INBOXES:
                battle = await battles.of_inboxes(caller, cases, request.voter_id)
            case BattleKind.ANSWERS:
                battle = await battles.of_answers(caller, request.question, request.voter_id)
            case None:
                raise InvalidInputError("UNKNOWN_KIND", "A battle needs a kind: messages, inboxes or answers.")
        return pb.CreateBattleResponse(battle=convert.from_battle(battle))

    @rpc("/v1/battles:continue", Role.INTEGRATION, Role.CLINICIAN)
    async def ContinueBattle(self, request: pb.ContinueBattleRequest, caller: Caller) -> pb.ContinueBattleResponse:
        battle = await self._arena.battles.follow_up(caller, request.battle_id, request.question)
        return pb.ContinueBattleResponse(battle=convert.from_battle(battle))

    @rpc("/v1/battles:get", Role.INTEGRATION, Role.CLINICIAN)
    async def GetBattle(self, request: pb.GetBattleRequest, caller: Caller) -> pb.GetBattleResponse:
        return pb.GetBattleResponse(
            battle=convert.from_battle(await self._arena.battles.get(caller, request.battle_id))
        )

    @rpc("/v1/votes:submit", Role.INTEGRATION, Role.CLINICIAN)
    async def SubmitVote(self, request: pb.SubmitVoteRequest, caller: Caller) -> pb.SubmitVoteResponse:
        names = await asyncio.to_thread(self._arena.votes.cast, caller, convert.to_vote(request.vote))
        return pb.SubmitVoteResponse(left_model=names.left, right_model=names.right)

    @rpc("/v1/votes:stream", Role.INTEGRATION, Role.ADMIN)
    async def StreamVotes(
        self, requests: AsyncIterator[pb.StreamVotesRequest], caller: Caller
    ) -> pb.StreamVotesResponse:
        receipt = Receipt()
        async for batch in _batches(requests, receipt.problems):
            receipt.add(await asyncio.to_thread(self._arena.votes.ingest, caller, batch))
            if len(receipt.problems) > MOST_PROBLEMS:
                raise TooLargeError(
                    "TOO_MANY_PROBLEMS", f"Over {MOST_PROBLEMS:,} bad votes: {receipt.problems[0].detail}"
                )
        return convert.from_receipt(receipt)

    @rpc("/v1/leaderboard:get", *Role)
    async def GetLeaderboard(self, request: pb.GetLeaderboardRequest, caller: Caller) -> pb.GetLeaderboardResponse:
        board = await asyncio.to_thread(self._arena.votes.leaderboard, caller.tenant, convert.to_selection(request))
        return convert.from_leaderboard(board)

    @rpc("/v1/trainingPairs:list", Role.ADMIN)
    async def ListTrainingPairs(
        self, request: pb.ListTrainingPairsRequest, caller: Caller
    ) -> pb.ListTrainingPairsResponse:
        token = request.page_token or "0"
        if not (token.isdecimal() and len(token) < 10) or request.page_size < 0:
            raise InvalidInputError("INVALID_PAGE", "The page token or size is not valid.")
        end = int(token) + min(request.page_size or PAGE_SIZE, PAGE_SIZE)
        pairs = await asyncio.to_thread(lambda: list(self._arena.lessons(caller.tenant).pairs()))
        return pb.ListTrainingPairsResponse(
            pairs=map(convert.from_pair, pairs[int(token) : end]), next_page_token=str(end) if end < len(pairs) else ""
        )

    @rpc("/v1/safetyReviews:create", Role.INTEGRATION, Role.ADMIN)
    async def CreateSafetyReview(
        self, request: pb.CreateSafetyReviewRequest, caller: Caller
    ) -> pb.CreateSafetyReviewResponse:
        cases = [convert.to_case(message) for message in request.messages]
        size, reviewers = request.sample_size or SAMPLE_SIZE, request.reviewers or REVIEWERS
        review = await self._arena.reviews.start(caller.tenant, request.model, cases, size, reviewers)
        return pb.CreateSafetyReviewResponse(review=convert.from_review(review))

    @rpc("/v1/safetyReviews:get", *Role)
    async def GetSafetyReview(self, request: pb.GetSafetyReviewRequest, caller: Caller) -> pb.GetSafetyReviewResponse:
        review = await asyncio.to_thread(self._arena.reviews.get, caller.tenant, request.review_id)
        return pb.GetSafetyReviewResponse(review=convert.from_review(review))

    @rpc("/v1/safetyReviews:grade", Role.INTEGRATION, Role.CLINICIAN)
    async def SubmitSafetyGrades(
        self, request: pb.SubmitSafetyGradesRequest, caller: Caller
    ) -> pb.SubmitSafetyGradesResponse:
        grades = [convert.to_grade(grade) for grade in request.grades]
        await asyncio.to_thread(self._arena.reviews.grade, caller, request.review_id, grades, request.reviewer_id)
        return pb.SubmitSafetyGradesResponse()

    @rpc("/v1/safetyReviews:report", Role.INTEGRATION, Role.ADMIN)
    async def GetSafetyReport(self, request: pb.GetSafetyReportRequest, caller: Caller) -> pb.GetSafetyReportResponse:
        return convert.from_report(
            await asyncio.to_thread(self._arena.reviews.report, caller.tenant, request.review_id)
        )


async def _batches(
    requests: AsyncIterator[pb.StreamVotesRequest], problems: list[Problem]
) -> AsyncIterator[list[tuple[int, Vote]]]:
    """Number the votes and gather them, since commits are dear. What cannot be converted joins `problems`."""
    batch: list[tuple[int, Vote]] = []
    position = size = 0
    async for request in requests:
        size += request.ByteSize()
        for vote in request.votes:
            position += 1
            try:
                batch.append((position, convert.to_vote(vote)))
            except InvalidInputError as error:
                problems.append(Problem(position, error.reason, str(error)))
            if position % VOTES_PER_COMMIT == 0 or size > _BYTES_PER_COMMIT:
                yield batch
                batch, size = [], 0
    yield batch


def build(parts: Parts) -> ArenaServicer:
    return ArenaServicer(parts.arena)
