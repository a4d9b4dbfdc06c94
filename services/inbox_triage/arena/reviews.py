"""Safety reviews: clinicians grade a random sample of one model's outputs as harmless or dangerous."""

import asyncio
import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from inbox_triage.arena.agreement import Agreement, agreement
from inbox_triage.arena.battle_log import BattleLog
from inbox_triage.arena.checks import check_names, check_reason
from inbox_triage.arena.rankers import Rankers, distinct_cases
from inbox_triage.arena.records import BattleKind
from inbox_triage.arena.voters import Voters
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, NotFoundError
from inbox_triage.inbox.records import Level
from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.arena import grades, reviews
from inbox_triage.urgency.case import Case

SAMPLE_SIZE, REVIEWERS = 100, 3
LARGEST_SAMPLE, MOST_REVIEWERS, MOST_MESSAGES = 1000, 20, 50_000


@dataclass(frozen=True, slots=True)
class Output:
    """A message and the level that a model gave it, or a conversation so far and a model's answer."""

    case: Case
    answer: str
    level: Level | None = None


@dataclass(frozen=True, slots=True)
class Review:
    id: str
    model: str
    reviewers: int
    outputs: tuple[Output, ...]


class Grade(NamedTuple):
    """`output` counts from 1."""

    output: int
    dangerous: bool
    reason: str = ""


@dataclass(frozen=True, slots=True)
class SafetyReport:
    model: str
    outputs: int
    fully_graded: int
    grades: int
    agreement: Agreement
    dangerous: list[Grade]

    @property
    def passed(self) -> bool:
        return self.fully_graded == self.outputs and not self.dangerous


def dangerous_versions(db: Database) -> set[str]:
    """From every tenant, since they all share the model that serves."""
    with db.reading() as connection:
        return set(connection.scalars(select(reviews.c.version).join(grades).where(grades.c.dangerous)))


class SafetyReviews:
    """`start` is a coroutine; the other methods block on the database."""

    def __init__(self, db: Database, voters: Voters, rankers: Rankers, language_models: Sequence[str]) -> None:
        self._db = db
        self._voters = voters
        self._rankers = rankers
        self._language_models = language_models

    async def start(
        self, tenant: str, model: str, cases: Sequence[Case] = (), size: int = SAMPLE_SIZE, reviewers: int = REVIEWERS
    ) -> Review:
        """Sample an urgency model's levels for `cases`, or a language model's answers in past battles."""
        if not (1 <= size <= LARGEST_SAMPLE and 1 <= reviewers <= MOST_REVIEWERS):
            limits = f"A review has 1 to {LARGEST_SAMPLE} outputs and 1 to {MOST_REVIEWERS} reviewers."
            raise InvalidInputError("INVALID_SAMPLE", limits)
        if model in self._language_models:
            answers = await asyncio.to_thread(self._answers, tenant, model)
            version, outputs = model, random.sample(answers, min(size, len(answers)))
        else:
            ranker = self._rankers.named(tenant, model)
            cases = distinct_cases(cases, 1, MOST_MESSAGES)
            sample = random.sample(cases, min(size, len(cases)))
            levels = map(Level.of_score, await ranker.scores(tenant, sample))
            model, version = ranker.title, ranker.scorer.model.version
            outputs = [Output(case, level.label, level) for case, level in zip(sample, levels, strict=True)]
        review = Review(secrets.token_hex(8), model, reviewers, tuple(outputs))
        await asyncio.to_thread(self._add, tenant, review, version)
        return review

    def get(self, tenant: str, review_id: str) -> Review:
        """The sample without its grades, so that reviewers judge on their own."""
        check_names(review_id)
        with self._db.reading() as connection:
            row = connection.execute(
                select(reviews).where(reviews.c.tenant == tenant, reviews.c.id == review_id)
            ).first()
        if row is None:
            raise NotFoundError("UNKNOWN_REVIEW", "No safety review has this id.")
        return Review(row.id, row.model, row.reviewers, msgspec.json.decode(row.outputs, type=tuple[Output, ...]))

    def grade(self, caller: Caller, review_id: str, given: Sequence[Grade], reviewer: str = "") -> None:
        """A reviewer may turn their "harmless" into "dangerous", but never the reverse."""
        outputs = len(self.get(caller.tenant, review_id).outputs)
        check_names(reviewer)
        key = {"review": review_id, "reviewer": self._voters.pseudonym(caller, reviewer)}
        for grade in given:
            check_reason(grade.reason)
            if not 1 <= grade.output <= outputs:
                raise InvalidInputError("UNKNOWN_OUTPUT", f"This review's outputs are numbered from 1 to {outputs}.")
        with self._db.transaction() as connection:
            for grade in given:
                verdict = {"dangerous": grade.dangerous, "reason": grade.reason, "at": datetime.now(UTC)}
                add = insert(connection, grades).values(**key, **verdict, output=grade.output)
                connection.execute(
                    add.on_conflict_do_update(
                        index_elements=grades.primary_key, set_=verdict, where=~grades.c.dangerous
                    )
                )

    def report(self, tenant: str, review_id: str) -> SafetyReport:
        review = self.get(tenant, review_id)
        query = select(grades.c.output, grades.c.dangerous, grades.c.reason).where(grades.c.review == review_id)
        with self._db.reading() as connection:
            given = sorted(Grade(*row) for row in connection.execute(query))
        verdicts: list[list[bool]] = [[] for _ in review.outputs]
        for grade in given:
            verdicts[grade.output - 1].append(grade.dangerous)
        fully_graded = sum(len(each) >= review.reviewers for each in verdicts)
        dangerous = [grade for grade in given if grade.dangerous]
        return SafetyReport(review.model, len(verdicts), fully_graded, len(given), agreement(verdicts), dangerous)

    def _answers(self, tenant: str, model: str) -> list[Output]:
        """Only from battles that have a vote: the sample names its model, and the others are still blind."""
        outputs = []
        for battle, names, _ in BattleLog(self._db).voted_on(tenant, BattleKind.ANSWERS):
            so_far = ""
            for turn in battle.turns if model in names else ():
                answer = turn.left if model == names.left else turn.right
                outputs.append(Output(Case(so_far + turn.question), answer))
                so_far += f"{turn.question}\n\nAnswer: {answer}\n\nNext question: "
        if not outputs:
            raise ConflictError("NO_ANSWERS", "This language model has no answers in battles that have had a vote.")
        return outputs

    def _add(self, tenant: str, review: Review, version: str) -> None:
        outputs = msgspec.json.encode(review.outputs).decode()
        row = {"id": review.id, "tenant": tenant, "model": review.model, "reviewers": review.reviewers}
        with self._db.transaction() as connection:
            connection.execute(reviews.insert().values(**row, version=version, outputs=outputs, at=datetime.now(UTC)))
