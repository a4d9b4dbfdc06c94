"""Stored battles. The models' names are kept beside what the voter sees, never in it."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, exists, select

from inbox_triage.arena.checks import check_names
from inbox_triage.arena.records import Battle, BattleKind, Names
from inbox_triage.inbox.errors import ConflictError, NotFoundError
from inbox_triage.store.database import Database
from inbox_triage.store.tables.arena import battles, votes


class HeldBattle(NamedTuple):
    """`voter` is the pseudonym of whoever asked for the battle."""

    battle: Battle
    names: Names
    voter: str


class BattleLog:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, tenant: str, held: HeldBattle, topic: str = "") -> None:
        row = {
            "id": held.battle.id,
            "tenant": tenant,
            "kind": held.battle.kind.value,
            "voter": held.voter,
            "topic": topic,
            "left_model": held.names.left,
            "right_model": held.names.right,
            "content": _encode(held.battle),
            "at": datetime.now(UTC),
        }
        with self._db.transaction() as connection:
            connection.execute(battles.insert(), row)

    def extend(self, tenant: str, before: Battle, after: Battle) -> None:
        """Add a turn, unless a vote has revealed the names or another turn came first."""
        voted = exists().where(votes.c.tenant == tenant, votes.c.battle == before.id)
        unchanged = battles.update().where(battles.c.id == before.id, battles.c.content == _encode(before), ~voted)
        with self._db.transaction() as connection:
            if not connection.execute(unchanged.values(content=_encode(after))).rowcount:
                raise battle_closed()

    def has_vote(self, tenant: str, battle_id: str) -> bool:
        with self._db.reading() as connection:
            return bool(
                connection.scalar(select(exists().where(votes.c.tenant == tenant, votes.c.battle == battle_id)))
            )

    def get(self, tenant: str, battle_id: str) -> HeldBattle:
        check_names(battle_id)
        for held in self._where(tenant, battles.c.id == battle_id):
            return held
        raise unknown_battle()

    def find(self, tenant: str, ids: Collection[str]) -> dict[str, HeldBattle]:
        return {held.battle.id: held for held in self._where(tenant, battles.c.id.in_(ids))} if ids else {}

    def voted_on(self, tenant: str, kind: BattleKind) -> list[HeldBattle]:
        chosen = select(votes.c.battle).where(votes.c.tenant == tenant, votes.c.kind == kind.value)
        return self._where(tenant, battles.c.id.in_(chosen))

    def topics_judged(self, tenant: str, voter: str) -> set[str]:
        """The pairs of messages on which a voter has already voted."""
        query = select(battles.c.topic).join(votes, votes.c.battle == battles.c.id)
        query = query.where(votes.c.tenant == tenant, votes.c.voter == voter, battles.c.tenant == tenant)
        with self._db.reading() as connection:
            return set(connection.scalars(query))

    def _where(self, tenant: str, condition: ColumnElement[bool]) -> list[HeldBattle]:
        with self._db.reading() as connection:
            return [
                HeldBattle(
                    msgspec.json.decode(row.content, type=Battle), Names(row.left_model, row.right_model), row.voter
                )
                for row in connection.execute(select(battles).where(battles.c.tenant == tenant, condition))
            ]


def unknown_battle() -> NotFoundError:
    return NotFoundError("UNKNOWN_BATTLE", "No battle has this id.")


def battle_closed() -> ConflictError:
    return ConflictError("BATTLE_CLOSED", "The battle has had a vote, or another question, in the meantime.")


def _encode(battle: Battle) -> str:
    return msgspec.json.encode(battle).decode()
