"""Rankers that a trained model has to beat."""

from collections.abc import Callable, Sequence

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.mentions import fold, words

Ranker = Callable[[Sequence[Case]], list[float]]

_HYPOTHESIS = "This is a medical emergency."


def by_length(cases: Sequence[Case]) -> list[float]:
    return [len(case.text) for case in cases]


def by_keywords(cases: Sequence[Case]) -> list[float]:
    lists = [
        (entry["weight"], words(entry["words"])) for entry in load_rules("inbox_triage.evaluation", "keywords.yaml")
    ]
    return [sum(weight * len(set(found.findall(fold(case.text)))) for weight, found in lists) for case in cases]


def zero_shot(model: str) -> Ranker:
    """An entailment model's belief that the message is an emergency. It reads only as much as fits in its window."""
    from transformers import pipeline

    try:
        classify = pipeline("zero-shot-classification", model)
    except (OSError, ValueError):
        raise InvalidInputError(
            "UNKNOWN_MODEL", "The zero-shot model is neither a folder nor a hub id in reach."
        ) from None

    def rank(cases: Sequence[Case]) -> list[float]:
        texts = [f"{case.chart_text}\n{case.text}".strip() or "." for case in cases]
        return [classify(text, [_HYPOTHESIS], hypothesis_template="{}")["scores"][0] for text in texts]

    return rank
