"""What a site's clinicians have taught: their votes on pairs of messages, and their overrides."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from inbox_triage.arena.battle_log import BattleLog
from inbox_triage.arena.records import BattleKind, Outcome
from inbox_triage.inbox.records import Chart, ChartFact, Level
from inbox_triage.store.database import Database
from inbox_triage.store.marks import MarkStore
from inbox_triage.store.tables.arena import votes
from inbox_triage.urgency.case import Case

_PAIRS_AN_OVERRIDE = 4


@dataclass(frozen=True, slots=True)
class TrainingPair:
    """`chosen` is the more urgent. A vote has a voter's pseudonym; two overrides have their levels."""

    chosen: Case
    rejected: Case
    voter: str = ""
    specialty: str = ""
    years_of_practice: int | None = None
    chosen_level: Level | None = None
    rejected_level: Level | None = None


class Lessons(NamedTuple):
    votes: Sequence[TrainingPair]
    overrides: Sequence[tuple[Case, Level]]

    def pairs(self) -> Iterator[TrainingPair]:
        """Every vote, then each override against a few others of a lower urgency, the same few each time."""
        yield from self.votes
        chance = random.Random(0)
        below = {level: [other for other in self.overrides if other[1] > level] for level in Level}
        for case, level in self.overrides:
            for other, lower in chance.sample(below[level], min(len(below[level]), _PAIRS_AN_OVERRIDE)):
                if other != case:
                    yield TrainingPair(case, other, chosen_level=level, rejected_level=lower)


def gather_lessons(db: Database, tenant: str) -> Lessons:
    """Ties, "neither" and votes on whole inboxes name no more urgent message, and are left out."""
    decided = votes.c.outcome.in_([Outcome.LEFT.value, Outcome.RIGHT.value])
    query = select(votes).where(votes.c.tenant == tenant, votes.c.kind == BattleKind.MESSAGES.value, decided)
    with db.reading() as connection:
        rows = connection.execute(query.order_by(votes.c.id)).all()
    battles = {held.battle.id: held.battle for held in BattleLog(db).voted_on(tenant, BattleKind.MESSAGES)}
    pairs = []
    for row in rows:
        if battle := battles.get(row.battle):
            chosen, rejected = battle.left + battle.right if row.outcome == Outcome.LEFT else battle.right + battle.left
            pairs.append(TrainingPair(chosen, rejected, row.voter, row.specialty, row.years_of_practice))
    overrides = [
        (Case(correction.text, Chart(facts=tuple(map(ChartFact, correction.chart_facts)))), correction.level)
        for correction in MarkStore(db).corrections(tenant)
    ]
    return Lessons(pairs, overrides)
