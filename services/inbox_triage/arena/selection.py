"""Which votes a leaderboard counts, and the leaderboard of a file."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from inbox_triage.arena.leaderboard import Leaderboard, rank
from inbox_triage.arena.records import BattleKind, Problem, Vote
from inbox_triage.arena.style import contrast
from inbox_triage.arena.tally import Result
from inbox_triage.arena.vote_file import read_votes
from inbox_triage.arena.voters import tidy_specialty
from inbox_triage.inbox.errors import InvalidInputError


@dataclass(frozen=True, slots=True)
class Selection:
    """Without a `kind`, the kind with most votes is taken. `since` is included and `before` is not."""

    kind: BattleKind | None = None
    specialty: str = ""
    since: datetime | None = None
    before: datetime | None = None
    style_control: bool = False

    def admits(self, vote: Vote) -> bool:
        return (
            (not self.specialty or tidy_specialty(vote.voter.specialty) == tidy_specialty(self.specialty))
            and (self.since is None or (vote.time is not None and vote.time >= self.since))
            and (self.before is None or (vote.time is not None and vote.time < self.before))
        )


def rank_file(data: bytes, selection: Selection) -> tuple[Leaderboard, list[Problem]]:
    """Rate a file as if it had been imported, with no database. Rows that were left out come back as problems."""
    file = read_votes(data)
    if file.problems and not file.votes:
        first = file.problems[0]
        raise InvalidInputError(first.reason, f"No row holds a usable vote. Line {first.position}: {first.detail}")
    votes, repeats = _once_each(file.votes)
    kinds = Counter(vote.kind for vote in votes)
    kind = selection.kind or max(sorted(kinds), key=kinds.__getitem__, default=BattleKind.ANSWERS)
    chosen = [vote for vote in votes if vote.kind is kind and selection.admits(vote)]
    results = [
        Result(
            vote.left,
            vote.right,
            vote.outcome,
            vote.voter.id or vote.voter.npi,
            contrast(vote.left_text, vote.right_text) if selection.style_control else None,
        )
        for vote in chosen
        if vote.outcome
    ]
    return rank(kind, results, style_control=selection.style_control), sorted(file.problems + repeats)


def _once_each(votes: list[tuple[int, Vote]]) -> tuple[list[Vote], list[Problem]]:
    kept, repeats = [], []
    seen: set[tuple[str, ...]] = set()
    for line, vote in votes:
        keys = [key for key in ((vote.request_id,), (vote.battle, vote.voter.id or vote.voter.npi)) if all(key)]
        if seen.isdisjoint(keys):
            seen.update(keys)
            kept.append(vote)
        else:
            repeats.append(Problem(line, "ALREADY_VOTED", "An earlier row has this request id, or voter and battle."))
    return kept, repeats
