"""Gives a thread its level: the model's, raised by red flags and staff, and lowered only by an override."""

from collections.abc import Sequence
from dataclasses import replace

from inbox_triage.inbox.marks import Mark, MarkKind, fingerprint
from inbox_triage.inbox.records import Level, ReviewReason
from inbox_triage.triage.items import Assessment
from inbox_triage.urgency.reading import Reading

# What could not be read is never taken for harmless.
REVIEW_LEVEL = Level.WITHIN_DAYS


def assess(reading: Reading, scores: Sequence[float] | None, marks: Sequence[Mark]) -> Assessment:
    """`scores` are the model's for the reading's cases, or None when there is no model."""
    case, model_score, reasons = reading.whole, None, reading.review_reasons
    if scores is None:
        reasons += (ReviewReason.NO_MODEL,)
    else:
        model_score, case = max(zip(scores, reading.cases, strict=True), key=lambda scored: scored[0])
    latest = {mark.kind: mark for mark in marks}
    override = latest.get(MarkKind.OVERRIDE)
    floors = [flag.level for flag in reading.red_flags] + [
        reading.thread.staff_level,
        REVIEW_LEVEL if reasons else None,
    ]
    seen = [fingerprint(message) in override.seen for message in reading.thread.open] if override else []
    if override and override.level and all(seen):
        level = override.level
        reasons = tuple(reason for reason in reasons if reason is ReviewReason.NO_MODEL)
    else:
        # A new message ends an override, but a nudge must not undo a clinician's word that this is urgent.
        floors.append(override.level if override and any(seen) else None)
        level, override = min(Level.of_score(model_score or 0), *filter(None, floors), Level.NO_MEDICAL_NEED), None
    score = _within(level, model_score or 0)
    return Assessment(reading, case, model_score, level, score, reasons, override, latest.get(MarkKind.CLAIM))


def raise_to(assessment: Assessment, level: Level | None) -> Assessment:
    """Take a second model's level if it is more urgent, unless a clinician has decided."""
    if level is None or level >= assessment.level or assessment.override:
        return assessment
    return replace(assessment, level=level, score=_within(level, assessment.score))


def _within(level: Level, score: float) -> float:
    highest = 100 if level is Level.EMERGENCY else Level(level - 1).lowest_score - 0.01
    return float(min(max(score, level.lowest_score), highest))
