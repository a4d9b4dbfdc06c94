"""What the local, Triton and URL forms of a language model have in common."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inbox_triage.urgency.pair.prompts import Prompt

Logits = NDArray[np.float32]


class LanguageModel(Protocol):
    is_reward: bool
    version: str
    batches_at_once: int

    async def read(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> Logits:
        """A row for each prompt: the answers' logits, or with no answers its reward; NaN if it went unanswered.

        It is fastest when the prompts start alike. Raises `UnavailableError` when the model fails.
        """

    async def close(self) -> None: ...
