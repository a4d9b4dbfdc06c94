"""What moved a rank from outside the model, and which rule of the order put one item above another."""

import re
from collections.abc import Iterator

from inbox_triage.attribution.records import Decider, Relevance, Source, SourceKind
from inbox_triage.attribution.sentences import Span
from inbox_triage.inbox.records import Level
from inbox_triage.triage.assess import REVIEW_LEVEL
from inbox_triage.triage.items import Assessment, Item
from inbox_triage.triage.order import band
from inbox_triage.urgency.boilerplate import blank_boilerplate
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS
from inbox_triage.urgency.red_flags import MAX_SCANNED_CHARS, RedFlag

_NOTICEABLE, _LARGE = 1 / POINTS_PER_LOG_ODDS, 3 / POINTS_PER_LOG_ODDS


def relevance(weight: float, heaviest: float) -> Relevance:
    """High: 3 points of score or more, and half the heaviest weight. Irrelevant: under 1 point, or a tenth of it."""
    if abs(weight) >= max(_LARGE, heaviest / 2):
        return Relevance.HIGH
    return Relevance.LOW if abs(weight) >= max(_NOTICEABLE, heaviest / 10) else Relevance.IRRELEVANT


def causes(item: Item) -> list[Source]:
    found = list(_level_causes(item.assessment))
    if item.aging or item.overdue:
        moved_band = _band(item) != _band(item, overdue=False)
        label = Relevance.HIGH if moved_band else relevance(item.aging, heaviest=2)
        found.append(Source(SourceKind.AGING, "Overdue" if item.overdue else "Time spent waiting", item.aging, label))
    return found


def quoted_span(flag: RedFlag, text: str) -> Span:
    """Where the flag's words are, outside any clinic footer. Empty if they are not found."""
    words = re.compile(r"\s+".join(map(re.escape, flag.quote.split())))
    found = words.search(blank_boilerplate(text[:MAX_SCANNED_CHARS]))
    return Span(*found.span()) if found else Span(0, 0)


def decide(above: Item, below: Item) -> tuple[Decider, str]:
    """The rule, and a sentence that says it."""
    first, second = above.assessment, below.assessment
    if _band(above) != _band(below):
        if not below.overdue and _band(above, overdue=False) <= _band(below, overdue=False):
            return Decider.OVERDUE, "It is past its due time, and the other is not."
        if first.needs_review and not first.level.is_emergency:
            return Decider.NEEDS_REVIEW, "It could not be fully read, so a person has to look at it first."
        return Decider.LEVEL, f"It is at {_named(first.level)}, and the other is at {_named(second.level)}."
    if above.priority == below.priority:
        return Decider.ARRIVAL, "Nothing tells their urgency apart, so they are in order of arrival."
    if above.win_rate > below.win_rate or above.aging <= below.aging:
        return Decider.URGENCY, f"It is judged more urgent (win rate {above.win_rate:.2f} to {below.win_rate:.2f})."
    return Decider.AGING, "It is not judged more urgent, but has used more of the time that its level allows."


def _level_causes(assessment: Assessment) -> Iterator[Source]:
    reading, floors = assessment.reading, [Level.of_score(assessment.model_score or 0)]
    for flag in reading.red_flags:
        floors.append(flag.level)
        text = f'{flag.label}: "{flag.quote}"' + (f" with {flag.because}" if flag.because else "")
        yield _floor(assessment, SourceKind.RED_FLAG, text, flag.level, *quoted_span(flag, reading.whole.text))
    if staff := assessment.thread.staff_level:
        floors.append(staff)
        yield _floor(assessment, SourceKind.STAFF_PRIORITY, f"Staff set {_named(staff)}", staff)
    if assessment.needs_review:
        floors.append(REVIEW_LEVEL)
        reasons = ", ".join(reason.replace("_", " ") for reason in assessment.review_reasons)
        yield _floor(assessment, SourceKind.NEEDS_REVIEW, f"Needs review: {reasons}", REVIEW_LEVEL)
    moved = (assessment.score - (assessment.model_score or 0)) / POINTS_PER_LOG_ODDS
    if assessment.override:
        yield Source(SourceKind.OVERRIDE, f"A clinician set {_named(assessment.level)}", moved, Relevance.HIGH)
    elif assessment.level < min(floors):
        text = f"An earlier override or the pair model raised it to {_named(assessment.level)}"
        yield Source(SourceKind.RAISED, text, moved, Relevance.HIGH)


def _floor(assessment: Assessment, kind: SourceKind, text: str, level: Level, start: int = 0, end: int = 0) -> Source:
    """Its weight is what it alone adds to the model's score. It is high when it would hold the level by itself."""
    if assessment.override:
        return Source(kind, text, 0, Relevance.IRRELEVANT, start, end)
    lift = max(0, level.lowest_score - (assessment.model_score or 0)) / POINTS_PER_LOG_ODDS
    return Source(kind, text, lift, Relevance.HIGH if level <= assessment.level else Relevance.LOW, start, end)


def _band(item: Item, overdue: bool = True) -> int:
    return band(item.assessment.level, needs_review=item.assessment.needs_review, overdue=overdue and item.overdue)


def _named(level: Level) -> str:
    return f"level {level} ({level.label.lower()})"
