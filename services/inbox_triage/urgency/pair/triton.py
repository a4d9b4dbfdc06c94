"""A trained pair model on a Triton server. This process then needs neither torch nor the weights."""

import json
from collections.abc import Sequence

import numpy as np

from inbox_triage.urgency.case import Case
from inbox_triage.urgency.pair.folder import PAIR_MODEL, PairManifest
from inbox_triage.urgency.pair.language_model import Logits
from inbox_triage.urgency.pair.prompts import YES_NO, Prompt, pair_prompt
from inbox_triage.urgency.settings import TritonSettings
from inbox_triage.urgency.triton_link import TritonLink


class TritonModel:
    """Two batches are in flight, so that Triton never waits for the next."""

    batches_at_once = 2

    def __init__(self, manifest: PairManifest, settings: TritonSettings) -> None:
        self.is_reward, self.version = manifest.objective == "reward", manifest.digest
        probe = pair_prompt(Case("fever"), Case("thanks"), reward=self.is_reward)
        self._link = TritonLink(settings, probe=lambda: self.read([probe], () if self.is_reward else YES_NO))

    async def read(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> Logits:
        batch = np.array([json.dumps({"prompts": prompts, "answers": answers}).encode()], dtype=object)
        result = await self._link.infer(PAIR_MODEL, {"batch": batch})
        if result.as_numpy("digest")[0].decode() != self.version:
            raise self._link.trip("TRITON_OTHER_MODEL", "Triton serves another pair model than this service names.")
        logits: Logits = result.as_numpy("logits")
        return logits

    async def close(self) -> None:
        await self._link.close()
