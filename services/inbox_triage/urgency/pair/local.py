"""A language model in this process."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from transformers.utils import logging

from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.urgency.pair.language_model import Logits
from inbox_triage.urgency.pair.prompts import Prompt
from inbox_triage.urgency.pair.runner import Runner


class LocalModel:
    """One batch runs at a time, on every core or GPU. An inbox queues two, so that inboxes take turns."""

    batches_at_once = 2

    def __init__(self, runner: Runner, version: str) -> None:
        self.is_reward, self.version = runner.is_reward, version
        self._runner = runner
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="pair-model")

    async def read(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> Logits:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._runner.read, prompts, answers))
        except Exception as error:  # torch's and tokenizers' errors share no other base, and may quote their input.
            raise UnavailableError("PAIR_MODEL_FAILED", f"The pair model failed ({type(error).__name__}).") from None

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Wrap the loading of a hub id or folder, so that a wrong one gives one line and a right one none."""
    if not Path(source).is_dir() and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", source):
        raise InvalidInputError("NO_PAIR_MODEL", f"There is no folder {source}.")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # The hub, safetensors and torch each have errors of their own.
        cause = str(error).strip().partition("\n")[0][:200]
        problem = f"{source} is not a folder or hub id with a language model that loads: {cause}"
        raise InvalidInputError("NO_PAIR_MODEL", problem) from None
