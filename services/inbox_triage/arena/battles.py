"""Blind battles: two messages, two orders of an inbox, or two language models' answers."""

import asyncio
import itertools
import random
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from inbox_triage.arena.battle_log import BattleLog, HeldBattle, battle_closed
from inbox_triage.arena.language_models import LanguageModels
from inbox_triage.arena.rankers import Rankers, distinct_cases
from inbox_triage.arena.records import Battle, BattleKind, Names, Turn
from inbox_triage.arena.voters import Voters, speaks_for_others
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ConflictError, ForbiddenError, InvalidInputError, TooLargeError
from inbox_triage.store.database import Database
from inbox_triage.urgency.case import Case

MOST_MESSAGES = 5000
LONGEST_INBOX = 100
LONGEST_QUESTION = 20_000
ARRIVAL_ORDER = "arrival order"
# A pair is chosen among this many of the messages, so that a battle costs the same from any inbox.
_CANDIDATES = 24
# Models are unsure of two messages that they score within about this many points.
_CLOSE = 12

_chance = random.SystemRandom()


class Battles:
    """A `Battle` never holds a model's name: `BallotBox.cast` reveals them. Sides are drawn at random."""

    def __init__(
        self, db: Database, voters: Voters, rankers: Rankers, language_models: LanguageModels, max_turns: int
    ) -> None:
        self._db = db
        self._log = BattleLog(db)
        self._voters = voters
        self._rankers = rankers
        self._language_models = language_models
        self._max_turns = max_turns

    async def of_messages(self, caller: Caller, cases: Sequence[Case], voter: str = "") -> Battle:
        """Ask which of two is more urgent, where the answer teaches most and this voter has not yet given it.

        When models disagree, the one that put the chosen message first wins.
        """
        cases = distinct_cases(cases, 2, MOST_MESSAGES)
        cases = _chance.sample(cases, min(len(cases), _CANDIDATES))
        pseudonym = await asyncio.to_thread(self._voters.pseudonym, caller, voter)
        judged = await asyncio.to_thread(self._log.topics_judged, caller.tenant, pseudonym)
        rankers = self._rankers.contestants(caller.tenant)
        scores = await asyncio.gather(*(ranker.scores(caller.tenant, cases) for ranker in rankers))
        for pair in most_telling_pairs(scores):
            topic = self._db.keyed_hash("pair", repr(sorted((cases[i].text, cases[i].chart_text) for i in pair)))
            if topic not in judged:
                left, right = _chance.sample(pair, 2)
                gaps = [(row[left] - row[right], ranker.title) for ranker, row in zip(rankers, scores, strict=True)]
                names = Names(max(gaps)[1], min(gaps)[1]) if max(gaps)[0] > 0 > min(gaps)[0] else Names()
                battle = Battle(_new_id(), BattleKind.MESSAGES, (cases[left],), (cases[right],))
                return await self._hold(caller, HeldBattle(battle, names, pseudonym), topic)
        raise ConflictError("NO_PAIR_LEFT", "This voter has judged every pair of these messages.")

    async def of_inboxes(self, caller: Caller, cases: Sequence[Case], voter: str = "") -> Battle:
        """Ask which of two rankers ordered an inbox better. `cases` are oldest first.

        Arrival order stands in when no two models differ.
        """
        cases = distinct_cases(cases, 2, LONGEST_INBOX)
        pseudonym = await asyncio.to_thread(self._voters.pseudonym, caller, voter)
        orders = {}
        for ranker in self._rankers.contestants(caller.tenant):
            scores = dict(zip(cases, await ranker.scores(caller.tenant, cases), strict=True))
            orders[ranker.title] = tuple(sorted(cases, key=scores.__getitem__, reverse=True))
        if len(set(orders.values())) < 2:
            orders[ARRIVAL_ORDER] = tuple(cases)
        rivals = [
            Names(left, right) for left, right in itertools.permutations(orders, 2) if orders[left] != orders[right]
        ]
        if not rivals:
            raise ConflictError("SAME_ORDER", "Every ranker puts this inbox in the same order.")
        names = _chance.choice(rivals)
        battle = Battle(_new_id(), BattleKind.INBOXES, orders[names.left], orders[names.right])
        return await self._hold(caller, HeldBattle(battle, names, pseudonym))

    async def of_answers(self, caller: Caller, question: str, voter: str = "") -> Battle:
        if len(self._language_models.names) < 2:
            raise ConflictError("NO_LANGUAGE_MODELS", "Configure two or more in INBOX_TRIAGE_ARENA__LANGUAGE_MODELS.")
        pseudonym = await asyncio.to_thread(self._voters.pseudonym, caller, voter)
        names = Names(*_chance.sample(self._language_models.names, 2))
        battle = Battle(_new_id(), BattleKind.ANSWERS, turns=(await self._turn(names, (), question),))
        return await self._hold(caller, HeldBattle(battle, names, pseudonym))

    async def follow_up(self, caller: Caller, battle_id: str, question: str) -> Battle:
        """Put a further question to the same two models, until a vote reveals them."""
        battle, names, _ = await asyncio.to_thread(self._own, caller, battle_id)
        if battle.kind is not BattleKind.ANSWERS:
            raise ConflictError("NOT_A_CONVERSATION", "Only a battle of answers takes further questions.")
        if len(battle.turns) >= self._max_turns:
            raise TooLargeError("TOO_MANY_TURNS", f"A battle has at most {self._max_turns} questions.")
        if await asyncio.to_thread(self._log.has_vote, caller.tenant, battle_id):
            raise battle_closed()
        longer = replace(battle, turns=(*battle.turns, await self._turn(names, battle.turns, question)))
        await asyncio.to_thread(self._log.extend, caller.tenant, battle, longer)
        return longer

    async def get(self, caller: Caller, battle_id: str) -> Battle:
        """Anyone in the tenant who has the id may see a battle, so that several can vote on it."""
        return (await asyncio.to_thread(self._log.get, caller.tenant, battle_id)).battle

    def _own(self, caller: Caller, battle_id: str) -> HeldBattle:
        held = self._log.get(caller.tenant, battle_id)
        if not speaks_for_others(caller) and held.voter != self._voters.pseudonym(caller):
            raise ForbiddenError("NOT_YOUR_BATTLE", "Only the clinician who began a conversation can go on with it.")
        return held

    async def _turn(self, names: Names, earlier: Sequence[Turn], question: str) -> Turn:
        """Both answers arrive together, so that speed cannot give a model away."""
        if not question.strip():
            raise InvalidInputError("NO_QUESTION", "The question is empty.")
        if len(question) > LONGEST_QUESTION:
            raise TooLargeError("TOO_LONG", f"A question holds at most {LONGEST_QUESTION:,} characters.")
        left, right = await asyncio.gather(
            self._language_models.answer(names.left, [(turn.question, turn.left) for turn in earlier], question),
            self._language_models.answer(names.right, [(turn.question, turn.right) for turn in earlier], question),
        )
        return Turn(question, left, right)

    async def _hold(self, caller: Caller, held: HeldBattle, topic: str = "") -> Battle:
        await asyncio.to_thread(self._log.add, caller.tenant, held, topic)
        return held.battle


def most_telling_pairs(scores: Sequence[Sequence[float]]) -> Iterator[tuple[int, int]]:
    """Given each model's scores: first the pairs on which models disagree, then those on which they are unsure.

    Of two close calls the more urgent comes first, since the order of two refills hardly matters.
    """
    table = np.array(scores)
    one, other = np.triu_indices(table.shape[1], 1)
    gaps = table[:, one] - table[:, other]
    disagreement = np.where((gaps.max(0) > 0) & (gaps.min(0) < 0), 2 + np.ptp(gaps, axis=0) / _CLOSE, 0)
    doubt = np.exp(-((gaps.mean(0) / _CLOSE) ** 2)) * (1 + (table[:, one] + table[:, other]).mean(0) / 200)
    for index in np.argsort(-(disagreement + doubt), kind="stable"):
        yield int(one[index]), int(other[index])


def _new_id() -> str:
    return secrets.token_hex(16)
