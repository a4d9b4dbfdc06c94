"""Medical exams for a candidate language model, through lm-evaluation-harness (the exams extra)."""

import asyncio
import logging
from collections import Counter, defaultdict
from contextlib import aclosing
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, DatasetDict
from lm_eval import evaluate
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager
from pyarrow import Table

from inbox_triage.evaluation.exams_files import Questions, read_exams
from inbox_triage.evaluation.metrics import share
from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.urgency.pair.opening import is_url, open_judge, weights_of
from inbox_triage.urgency.pair.prompts import Prompt
from inbox_triage.urgency.pair.settings import PairSettings

EXAMS = {"medqa_4options": "MedQA", "medmcqa": "MedMCQA", "pubmedqa": "PubMedQA"}


def run_exams(
    model: str, data: Path | None, limit: int | None, settings: PairSettings | None = None
) -> list[dict[str, Any]]:
    """Zero-shot, on the files in `data` or else the hub's. `limit` takes a seeded sample of each exam."""
    if limit is not None and limit < 1:
        raise InvalidInputError("INVALID_LIMIT", "The limit must be at least 1.")
    wanted: dict[str, Questions | None] = {**read_exams(data)} if data else dict.fromkeys(EXAMS)
    logging.getLogger("lm_eval").setLevel(logging.ERROR)  # Its warnings are about flags of its own command.
    folders = [Path(str(files("lm_eval") / "tasks" / name.lower())) for name in EXAMS.values()]
    manager = TaskManager(include_path=folders, include_defaults=False)
    tasks = {name: _load_task(manager, name, questions) for name, questions in wanted.items()}
    if not any(tasks.values()):
        raise UnavailableError("NO_EXAMS", "No exam could be loaded from the hub; give local files with --exam-data.")
    candidate = _candidate((settings or PairSettings()).model_copy(update={"comparator": model}))
    return [_sit(candidate, name, task, limit) for name, task in tasks.items()]


def _load_task(manager: TaskManager, name: str, questions: Questions | None) -> Any:
    """Shuffled, since PubMedQA's files are sorted by answer. None if the hub cannot give the exam."""
    task: dict[str, Any] = {"task": name, "process_docs": lambda docs: docs.shuffle(seed=0, keep_in_memory=True)}
    if questions:
        # Given a fingerprint, datasets does not pickle the table to make one, which fails with some pyarrow versions.
        table = Dataset(Table.from_pylist(questions), fingerprint=name)
        task["custom_dataset"] = lambda **_: DatasetDict(dict.fromkeys(("train", "validation", "test"), table))
    try:
        return manager.load([{"group": "exam", "task": [task]}])  # Only in a group does a task keep its own settings.
    except (OSError, RuntimeError, ValueError):
        if questions:
            raise
        return None


def _sit(candidate: Any, name: str, task: Any, limit: int | None) -> dict[str, Any]:
    samples = evaluate(candidate, task, limit=limit, bootstrap_iters=0)["samples"][name] if task else []
    row: dict[str, Any] = {"exam": EXAMS[name], "questions": len(samples)}
    if not (accuracy := share([sample["acc"] for sample in samples])):
        return row | {"accuracy": None, "95% interval": "not on the hub; use --exam-data", "majority baseline": None}
    return row | {
        "accuracy": round(accuracy.value, 3),
        "95% interval": f"{accuracy.lower:.3f} to {accuracy.upper:.3f}",
        "majority baseline": round(max(Counter(sample["target"] for sample in samples).values()) / len(samples), 3),
    }


def _candidate(settings: PairSettings) -> Any:
    if is_url(settings.comparator):
        return _AtUrl(settings)
    from lm_eval.models.huggingface import HFLM

    from inbox_triage.urgency.pair.local import loading
    from inbox_triage.urgency.pair.runner import Runner

    with loading(source := weights_of(settings.comparator)):
        runner = Runner.open(source)
    if runner.is_reward:
        raise InvalidInputError("REWARD_MODEL", "A reward model only compares; an exam takes a causal model.")
    return HFLM(runner.network, backend="causal", tokenizer=runner.tokenizer)


class _AtUrl(LM):  # type: ignore[misc]
    """Each choice is one token, so a chat's first token serves. The harness's own client needs echoed prompts."""

    def __init__(self, settings: PairSettings) -> None:
        super().__init__()
        self._settings = settings

    def loglikelihood(self, requests: list[Any]) -> list[tuple[float, bool]]:
        choices: dict[str, list[str]] = defaultdict(list)
        for question, choice in (request.args for request in requests):
            choices[question].append(choice)
        logits = asyncio.run(self._ask(choices))
        return [(logits[request.args], False) for request in requests]

    async def _ask(self, choices: dict[str, list[str]]) -> dict[tuple[str, str], float]:
        logits: dict[tuple[str, str], float] = {}
        async with aclosing(open_judge(self._settings)) as judge:
            for question, offered in choices.items():
                answers = list(dict.fromkeys(choice.strip() for choice in offered))
                prompt = Prompt(f"Answer with only one of: {', '.join(answers)}.", question)
                (row,) = np.nan_to_num(await judge.model.read([prompt], [answer.lower() for answer in answers]))
                logits |= {(question, choice): float(row[answers.index(choice.strip())]) for choice in offered}
        return logits

    def loglikelihood_rolling(self, requests: list[Any]) -> list[float]:
        raise NotImplementedError("These exams are multiple choice.")

    def generate_until(self, requests: list[Any]) -> list[str]:
        raise NotImplementedError("These exams are multiple choice.")
