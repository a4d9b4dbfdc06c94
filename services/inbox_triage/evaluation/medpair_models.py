"""The models that MedPAIR's measures are taken on. Each weighs a case's sentences, and answers on some of them."""

import asyncio
import re
from typing import Protocol

import numpy as np

from inbox_triage.attribution.ablation import Masks, Vector
from inbox_triage.attribution.judges import ScoreJudge
from inbox_triage.attribution.weigh import weigh
from inbox_triage.evaluation.medpair_files import MedpairCase, letter
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer

_INSTRUCTION = "Read the case and answer the question with the letter of the best option, and nothing else."
_OPTION = re.compile(r"(?:^|\s)\(?([A-J])[:.)]\s")


class Examined(Protocol):
    name: str

    async def merits(self, case: MedpairCase) -> Vector:
        """How much each sentence matters to the model."""

    async def right(self, case: MedpairCase, masks: Masks) -> list[bool]:
        """For each mask, whether the answer is right. The first mask keeps everything."""


class UrgencyModel:
    """MedPAIR has no urgency key, so the right answer is the level that the model gives the whole case."""

    name = "urgency model"

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    async def merits(self, case: MedpairCase) -> Vector:
        judge = ScoreJudge(case.passage, self._scorer, ContentCache(1), Job().tenant)
        return np.abs((await weigh(case.passage, judge, "quick")).values)

    async def right(self, case: MedpairCase, masks: Masks) -> list[bool]:
        scores = await self._scorer.score([case.passage.keeping(mask)[0] for mask in masks.tolist()], Job())
        return [Level.of_score(score) is Level.of_score(scores.values[0]) for score in scores.values]


class AnswerModel:
    """A language model that answers the question. A sentence's merit is its support for the model's own answer."""

    def __init__(self, source: str) -> None:
        from inbox_triage.urgency.pair.local import loading
        from inbox_triage.urgency.pair.runner import Runner

        self.name = source
        with loading(source):
            self._runner = Runner.open(source)

    async def merits(self, case: MedpairCase) -> Vector:
        chosen = int((await self._logits(case, np.ones((1, len(case.sentences)), dtype=bool))).argmax())

        async def log_odds(masks: Masks) -> Vector:
            logits = await self._logits(case, masks)
            odds: Vector = logits[:, chosen] - np.logaddexp.reduce(np.delete(logits, chosen, axis=1), axis=1)
            return odds

        return (await weigh(case.passage, log_odds, "quick")).values

    async def right(self, case: MedpairCase, masks: Masks) -> list[bool]:
        return [
            option_letters(case)[best] == letter(case.answer) for best in (await self._logits(case, masks)).argmax(1)
        ]

    async def _logits(self, case: MedpairCase, masks: Masks) -> Vector:
        texts = [case.passage.keeping(mask)[0].text for mask in masks.tolist()]
        prompts = [(_INSTRUCTION, f"{text}\n\n{case.question_options}") for text in texts]
        logits = await asyncio.to_thread(self._runner.read, prompts, [each.lower() for each in option_letters(case)])
        if np.isnan(logits).any():
            raise InvalidInputError("CASE_TOO_LONG", "A case is longer than the answer model can read.")
        return logits.astype(np.float64)


def option_letters(case: MedpairCase) -> list[str]:
    letters = sorted(set(_OPTION.findall(case.question_options)))
    if len(letters) < 2 or letter(case.answer) not in letters:
        raise InvalidInputError("NO_OPTIONS", "An answer model needs each case's lettered question_options and answer.")
    return letters
