"""Asks a language model about pairs and levels, and remembers its answers."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inbox_triage.inbox.records import Level
from inbox_triage.urgency.cache import ContentCache, content_key
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.pair.language_model import LanguageModel, Logits
from inbox_triage.urgency.pair.prompts import DIGITS, YES_NO, Prompt, pair_prompt
from inbox_triage.urgency.runtime import Job

PROMPTS_PER_BATCH = 32


@dataclass(frozen=True, slots=True)
class Verdicts:
    """For each pair (a, b). `forward` is P(yes | a, b) and `backward` P(yes | b, a): yes, the second is more urgent.

    `first_wins` is P(a is more urgent than b), free of the model's liking for a position. NaN means no answer.
    """

    forward: NDArray[np.float64]
    backward: NDArray[np.float64]
    first_wins: NDArray[np.float64]


class Judge:
    def __init__(self, model: LanguageModel, cache: ContentCache[Logits]) -> None:
        self.model = model
        self._cache = cache

    async def compare(self, pairs: Sequence[tuple[Case, Case]], job: Job) -> Verdicts:
        """Reads both orders of each pair."""
        reward = self.model.is_reward
        orders = [*pairs, *((b, a) for a, b in pairs)]
        prompts = await asyncio.to_thread(lambda: [pair_prompt(a, b, reward=reward) for a, b in orders])
        logits = await self._read(prompts, [a for a, _ in orders], () if reward else YES_NO, job)
        ahead, back = (logits[:, 0] if reward else logits[:, 0] - logits[:, 1]).reshape(2, -1)
        eta = _sigmoid(ahead) - _sigmoid(back)
        # A reward has no natural zero, so only the difference of two means anything.
        return Verdicts(_sigmoid(ahead), _sigmoid(back), _sigmoid(back - ahead) if reward else (1 - eta) / 2)

    async def levels(self, prompts: Sequence[Prompt], job: Job) -> list[Level | None]:
        """The likeliest level for each prompt, or None where the model named none."""
        logits = await self._read(prompts, [prompt.instruction for prompt in prompts], DIGITS, job)
        return [Level(int(row.argmax()) + 1) if np.isfinite(row).all() else None for row in logits]

    async def aclose(self) -> None:
        await self.model.close()

    async def _read(
        self, prompts: Sequence[Prompt], starts: Sequence[Hashable], answers: Sequence[str], job: Job
    ) -> NDArray[np.float64]:
        """Prompts with equal `starts` share a batch. Each batch is cached as it ends, so a timeout wastes no work."""
        keys = {prompt: content_key(job.tenant, self.model.version, *prompt) for prompt in prompts}
        known = {prompt: row for prompt, key in keys.items() if (row := self._cache.get(key)) is not None}
        batches = iter(_batches({p: start for p, start in zip(prompts, starts, strict=True) if p not in known}))

        async def read_rest() -> None:
            for batch in batches:
                for prompt, row in zip(batch, await self.model.read(batch, answers), strict=True):
                    known[prompt] = row
                    self._cache.put(keys[prompt], row)
                job.on_progress(len(known), len(keys))

        readers = [asyncio.create_task(read_rest()) for _ in range(self.model.batches_at_once)]
        try:
            await asyncio.gather(*readers)
        finally:
            for reader in readers:
                reader.cancel()
        return np.array([known[prompt] for prompt in prompts], dtype=np.float64).reshape(-1, len(answers) or 1)


def _batches(starts: dict[Prompt, Hashable]) -> list[list[Prompt]]:
    """A prompt that shares its start with no other joins the rest of its kind."""
    groups: dict[Hashable, list[Prompt]] = defaultdict(list)
    for prompt, start in starts.items():
        groups[start].append(prompt)
    lone = sorted((group[0] for group in groups.values() if len(group) == 1), key=lambda p: len(p.question + p.reply))
    return [
        group[start : start + PROMPTS_PER_BATCH]
        for group in (*(group for group in groups.values() if len(group) > 1), lone)
        for start in range(0, len(group), PROMPTS_PER_BATCH)
    ]


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
