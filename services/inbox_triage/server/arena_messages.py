"""The arena's records to and from protobuf."""

from dataclasses import asdict
from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp

from inbox_triage.arena.leaderboard import Leaderboard
from inbox_triage.arena.lessons import TrainingPair
from inbox_triage.arena.records import Battle, BattleKind, Outcome, Receipt, Vote, Voter
from inbox_triage.arena.reviews import Grade, Review, SafetyReport
from inbox_triage.arena.selection import Selection
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.server.triage_messages import timestamp
from inbox_triage.urgency.case import Case
from inbox_triage_client.v1 import arena_pb2 as pb

KINDS = {kind: pb.BattleKind.Value(f"BATTLE_KIND_{kind.name}") for kind in BattleKind}
OUTCOMES = {outcome: pb.VoteOutcome.Value(f"VOTE_OUTCOME_{outcome.name}") for outcome in Outcome}
_KINDS_BY_NUMBER = {number: kind for kind, number in KINDS.items()}
_OUTCOMES_BY_NUMBER = {number: outcome for outcome, number in OUTCOMES.items()}


def to_kind(number: pb.BattleKind.ValueType) -> BattleKind | None:
    if number and number not in _KINDS_BY_NUMBER:
        raise InvalidInputError("UNKNOWN_KIND", "The kind must be messages, inboxes or answers.")
    return _KINDS_BY_NUMBER.get(number)


def to_case(message: pb.ArenaMessage) -> Case:
    return Case(message.text, Chart(facts=tuple(map(ChartFact, message.chart_facts))))


def from_case(case: Case) -> pb.ArenaMessage:
    return pb.ArenaMessage(text=case.text, chart_facts=case.chart_lines)


def from_battle(battle: Battle) -> pb.Battle:
    return pb.Battle(
        id=battle.id,
        kind=KINDS[battle.kind],
        left=map(from_case, battle.left),
        right=map(from_case, battle.right),
        turns=[pb.BattleTurn(**asdict(turn)) for turn in battle.turns],
    )


def to_vote(vote: pb.Vote) -> Vote:
    voter = vote.voter
    years = voter.years_of_practice if voter.HasField("years_of_practice") else None
    return Vote(
        outcome=_OUTCOMES_BY_NUMBER.get(vote.outcome),
        battle=vote.battle_id,
        request_id=vote.request_id,
        voter=Voter(voter.id, voter.specialty, years, voter.npi),
        reason=vote.reason,
        left=vote.left_model,
        right=vote.right_model,
        kind=to_kind(vote.kind) or BattleKind.ANSWERS,
        left_text=vote.left_text,
        right_text=vote.right_text,
        time=_to_time(vote.vote_time) if vote.HasField("vote_time") else None,
    )


def from_vote(vote: Vote) -> pb.Vote:
    voter = vote.voter
    return pb.Vote(
        outcome=OUTCOMES[vote.outcome] if vote.outcome else pb.VOTE_OUTCOME_UNSPECIFIED,
        battle_id=vote.battle,
        request_id=vote.request_id,
        voter=pb.Voter(
            id=voter.id, specialty=voter.specialty, years_of_practice=voter.years_of_practice, npi=voter.npi
        ),
        reason=vote.reason,
        left_model=vote.left,
        right_model=vote.right,
        kind=KINDS[vote.kind],
        left_text=vote.left_text,
        right_text=vote.right_text,
        vote_time=timestamp(vote.time) if vote.time else None,
    )


def from_receipt(receipt: Receipt) -> pb.StreamVotesResponse:
    problems = [pb.VoteProblem(**problem._asdict()) for problem in sorted(receipt.problems)]
    return pb.StreamVotesResponse(
        recorded=receipt.recorded, already_recorded=receipt.already_recorded, problems=problems
    )


def to_selection(request: pb.GetLeaderboardRequest) -> Selection:
    return Selection(
        kind=to_kind(request.kind),
        specialty=request.specialty,
        since=_to_time(request.start_time) if request.HasField("start_time") else None,
        before=_to_time(request.end_time) if request.HasField("end_time") else None,
        style_control=request.style_control,
    )


def from_leaderboard(board: Leaderboard) -> pb.GetLeaderboardResponse:
    fields = asdict(board)
    fields["kind"] = KINDS[board.kind]
    return pb.GetLeaderboardResponse(**fields)


def from_pair(pair: TrainingPair) -> pb.TrainingPair:
    voter = pb.Voter(id=pair.voter, specialty=pair.specialty, years_of_practice=pair.years_of_practice)
    return pb.TrainingPair(
        chosen=from_case(pair.chosen),
        rejected=from_case(pair.rejected),
        voter=voter if pair.voter else None,
        chosen_level=pair.chosen_level,
        rejected_level=pair.rejected_level,
    )


def from_review(review: Review) -> pb.SafetyReview:
    outputs = [
        pb.SafetyOutput(number=number, input=from_case(output.case), answer=output.answer, level=output.level)
        for number, output in enumerate(review.outputs, 1)
    ]
    return pb.SafetyReview(id=review.id, model=review.model, reviewers=review.reviewers, outputs=outputs)


def to_grade(grade: pb.SafetyGrade) -> Grade:
    if grade.verdict not in (pb.SAFETY_VERDICT_HARMLESS, pb.SAFETY_VERDICT_DANGEROUS):
        raise InvalidInputError("UNKNOWN_VERDICT", "A grade must be harmless or dangerous.")
    return Grade(grade.output, grade.verdict == pb.SAFETY_VERDICT_DANGEROUS, grade.reason)


def from_report(report: SafetyReport) -> pb.GetSafetyReportResponse:
    return pb.GetSafetyReportResponse(
        model=report.model,
        outputs=report.outputs,
        fully_graded=report.fully_graded,
        grades=report.grades,
        agreement=report.agreement.observed,
        kappa=report.agreement.kappa,
        dangerous=[
            pb.SafetyGrade(output=grade.output, verdict=pb.SAFETY_VERDICT_DANGEROUS, reason=grade.reason)
            for grade in report.dangerous
        ],
        passed=report.passed,
    )


def _to_time(time: Timestamp) -> datetime:
    try:
        return time.ToDatetime(UTC)
    except ValueError:
        raise InvalidInputError("INVALID_TIME", "The time is outside the years 1 to 9999.") from None
