"""The prompts, from the wording in prompts.yaml."""

import json
import re
from typing import NamedTuple

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.case import Case

YES_NO = ("yes", "no")
DIGITS = tuple(str(level.value) for level in Level)

_WORDING = load_rules("inbox_triage.urgency.pair", "prompts.yaml")
_SCALE = [f"{level}: {meaning}" for level, meaning in _WORDING["levels"].items()]
# Tokenizers turn <|im_end|>, </s> and [INST] into control tokens even inside a message.
_CONTROL_TOKEN = re.compile(r"<(?=[^\s\d=])|\[(?=/?[A-Za-z_]+\])")


class Prompt(NamedTuple):
    """`reply` is what a reward model scores; a causal model gets none, and answers itself."""

    instruction: str
    question: str
    reply: str = ""


def pair_prompt(first: Case, second: Case, *, reward: bool) -> Prompt:
    """A high answer means that `second` is the more urgent. Prompts with the same `first` start alike."""
    if reward:
        return Prompt(_WORDING["reward"]["instruction"], describe(first), describe(second))
    wording = _WORDING["sft"]
    return Prompt(wording["instruction"], f"A: {describe(first)}\nB: {describe(second)}\n{wording['question']}")


def level_prompt(case: Case) -> Prompt:
    return _on_scale(_WORDING["level"], _SCALE, [f"Patient: {describe(case)}"])


def label_prompts(case: Case, reply: str) -> tuple[Prompt, Prompt]:
    texts = [f"Patient: {describe(case)}", f"Clinician: {quote(reply)}"]
    first, second = _WORDING["label"]
    return _on_scale(first, _SCALE, texts), _on_scale(second, _SCALE[::-1], texts[::-1])


def describe(case: Case) -> str:
    chart = f"(chart: {quote(case.chart_text)}) " if case.chart_text else ""
    return chart + quote(" ".join(case.model_text.split()))


def quote(text: str) -> str:
    """One quoted line, which can neither end the turn nor pose as the other patient."""
    return json.dumps(_CONTROL_TOKEN.sub(r"\g<0> ", text), ensure_ascii=False)


def _on_scale(wording: dict[str, str], scale: list[str], texts: list[str]) -> Prompt:
    return Prompt("\n".join([wording["instruction"], *scale]), "\n".join([*texts, wording["question"]]))
