"""Votes in, leaderboards out. Every method blocks on the database, and returns only once its votes are durable."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, func, select

from inbox_triage.arena.battle_log import BattleLog, HeldBattle, unknown_battle
from inbox_triage.arena.checks import check_names, check_vote
from inbox_triage.arena.leaderboard import Leaderboard, rank
from inbox_triage.arena.records import BattleKind, Names, Outcome, Problem, Receipt, Vote
from inbox_triage.arena.selection import Selection
from inbox_triage.arena.style import contrast
from inbox_triage.arena.tally import Result
from inbox_triage.arena.voters import Voters, speaks_for_others, tidy_specialty
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, TriageError
from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.arena import votes

VOTES_PER_COMMIT = 2000

_Row = dict[str, Any]


class BallotBox:
    def __init__(self, db: Database, voters: Voters) -> None:
        self._db = db
        self._voters = voters
        self._battles = BattleLog(db)

    def cast(self, caller: Caller, vote: Vote) -> Names:
        """Record one vote, and only then reveal the models. A retry changes nothing and gives the same answer."""
        row = self._row(caller, vote, self._held(caller.tenant, [vote]))
        [fate] = self._commit(caller.tenant, [row])
        if isinstance(fate, TriageError):
            raise fate
        return Names(row["left_model"], row["right_model"])

    def ingest(self, caller: Caller, numbered: Sequence[tuple[int, Vote]]) -> Receipt:
        """Record many votes. A bad one is reported under its number and the rest are kept."""
        receipt = Receipt()
        for start in range(0, len(numbered), VOTES_PER_COMMIT):
            batch = numbered[start : start + VOTES_PER_COMMIT]
            held = self._held(caller.tenant, [vote for _, vote in batch])
            sound = []
            for position, vote in batch:
                try:
                    sound.append((position, self._row(caller, vote, held)))
                except (InvalidInputError, NotFoundError, ForbiddenError) as error:
                    receipt.problems.append(Problem(position, error.reason, str(error)))
            for (position, _), fate in zip(sound, self._commit(caller.tenant, [row for _, row in sound]), strict=True):
                if isinstance(fate, TriageError):
                    receipt.problems.append(Problem(position, fate.reason, str(fate)))
                else:
                    receipt.recorded += fate
                    receipt.already_recorded += not fate
        receipt.problems.sort()
        return receipt

    def leaderboard(self, tenant: str, selection: Selection) -> Leaderboard:
        """Elo takes the votes in the order in which they were recorded."""
        check_names(selection.specialty)
        rated = [votes.c.tenant == tenant, votes.c.left_model != ""]
        columns = [votes.c.left_model, votes.c.right_model, votes.c.outcome, votes.c.voter]
        query = select(*columns, *([votes.c.style] if selection.style_control else [])).where(*rated)
        if selection.specialty:
            query = query.where(votes.c.specialty == tidy_specialty(selection.specialty))
        if selection.since:
            query = query.where(votes.c.at >= selection.since)
        if selection.before:
            query = query.where(votes.c.at < selection.before)
        commonest = (
            select(votes.c.kind).where(*rated).group_by(votes.c.kind).order_by(func.count().desc(), votes.c.kind)
        )
        with self._db.reading() as connection:
            kind = BattleKind(selection.kind or connection.scalar(commonest.limit(1)) or BattleKind.ANSWERS)
            rows = connection.execute(query.where(votes.c.kind == kind.value).order_by(votes.c.id))
            results = [Result(left, right, Outcome(outcome), *rest) for left, right, outcome, *rest in rows]
        return rank(kind, results, style_control=selection.style_control)

    def _held(self, tenant: str, cast: Sequence[Vote]) -> dict[str, HeldBattle]:
        return self._battles.find(tenant, {vote.battle for vote in cast if not vote.left and vote.battle.isalnum()})

    def _row(self, caller: Caller, vote: Vote, held: Mapping[str, HeldBattle]) -> _Row:
        check_vote(vote)
        self._voters.check_npi(vote.voter)
        name = vote.voter.id or (vote.voter.npi if speaks_for_others(caller) else "")
        if vote.left:
            if not speaks_for_others(caller):
                raise ForbiddenError("NOT_BLIND", "A clinician votes on a battle's id, without naming the models.")
            # Its own prefix keeps an outside battle's id from ever passing for one of ours.
            battle = f"outside:{vote.battle}" if vote.battle else None
            voter = self._voters.pseudonym(caller, name) if name else None
            kind, names, style = vote.kind, Names(vote.left, vote.right), contrast(vote.left_text, vote.right_text)
        elif vote.battle in held:
            battle, voter = vote.battle, self._voters.pseudonym(caller, name)
            shown, names, _ = held[vote.battle]
            kind = shown.kind
            style = contrast("\n".join(t.left for t in shown.turns), "\n".join(t.right for t in shown.turns))
        else:
            raise unknown_battle()
        request = vote.request_id or (f"\0{battle}\0{voter}" if battle and voter else secrets.token_hex(16))
        return {
            "tenant": caller.tenant,
            "request": self._db.keyed_hash("vote request", request),
            "digest": self._db.keyed_hash("vote", f"{battle}\0{voter}\0{names.left}\0{names.right}\0{vote.outcome}"),
            "battle": battle,
            "voter": voter,
            "kind": kind.value,
            "left_model": names.left,
            "right_model": names.right,
            "outcome": str(vote.outcome),
            "reason": vote.reason,
            "style": style,
            "specialty": tidy_specialty(vote.voter.specialty),
            "years_of_practice": vote.voter.years_of_practice,
            "gave_npi": bool(vote.voter.npi),
            "at": (vote.left and vote.time) or datetime.now(UTC),
        }

    def _commit(self, tenant: str, rows: Sequence[_Row]) -> list[bool | TriageError]:
        """For each row: True if it is new, False if it was there, or why it was refused. Unique indexes decide."""
        if not rows:
            return []
        with self._db.transaction() as connection:
            add = insert(connection, votes).on_conflict_do_nothing().returning(votes.c.request, votes.c.digest)
            added = {row.request: row.digest for row in connection.execute(add, rows)}
            stored = added | _digests(connection, tenant, {row["request"] for row in rows} - added.keys())
        fates: list[bool | TriageError] = []
        for row in rows:
            if stored.get(row["request"]) == row["digest"]:
                fates.append(added.pop(row["request"], None) is not None)
            elif row["request"] in stored and not self._is_named_by_voter(row):
                fates.append(ConflictError("REQUEST_ID_REUSED", "This request id was used for a different vote."))
            else:
                fates.append(ConflictError("ALREADY_VOTED", "This voter has already voted on this battle."))
        return fates

    def _is_named_by_voter(self, row: _Row) -> bool:
        return bool(row["request"] == self._db.keyed_hash("vote request", f"\0{row['battle']}\0{row['voter']}"))


def _digests(connection: Connection, tenant: str, requests: set[str]) -> dict[str, str]:
    query = select(votes.c.request, votes.c.digest).where(votes.c.tenant == tenant, votes.c.request.in_(requests))
    return {row.request: row.digest for row in connection.execute(query)} if requests else {}
