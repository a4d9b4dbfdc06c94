"""Turns a thread into the cases that the model reads, and screens them without the model."""

import re
from dataclasses import dataclass
from itertools import takewhile

from inbox_triage.inbox.records import Message, ReviewReason, Sender, Thread
from inbox_triage.urgency.cache import ContentCache, content_key
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.language import is_supported
from inbox_triage.urgency.mentions import agrees
from inbox_triage.urgency.red_flags import RedFlag, find_red_flags

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")


@dataclass(frozen=True, slots=True)
class Screening:
    red_flags: tuple[RedFlag, ...]
    review_reasons: tuple[ReviewReason, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    """`whole` is everything that waits, in context; `cases` adds each open message alone.

    A thread is as urgent as its worst case, so a later pleasantry cannot water down an earlier emergency.
    """

    thread: Thread
    whole: Case
    cases: tuple[Case, ...]
    red_flags: tuple[RedFlag, ...]
    review_reasons: tuple[ReviewReason, ...]


class Reader:
    def __init__(self, cache: ContentCache[Screening]) -> None:
        self._cache = cache

    def read(self, thread: Thread, tenant: str) -> Reading:
        chart = thread.latest.chart
        alone = [Case(message.text, chart) for message in thread.open]
        asked, question = _unclosed_exchange(thread)
        waiting = "\n".join(case.text for case in alone if case.text)
        whole = Case(f"{asked}\nClinic: {question}\nPatient: {waiting}".lstrip() if question else waiting, chart)
        # The clinic's question names symptoms that the patient may not have; they count only after a yes.
        affirmed = question.replace("?", ".") if agrees(waiting) else ""
        said = Case(f"{affirmed}\n{waiting}".lstrip(), chart)
        screenings = [self._screen(case, tenant) for case in dict.fromkeys([*alone, said])]
        flags = {flag.rule: flag for screening in reversed(screenings) for flag in screening.red_flags}
        reasons = {reason for screening in screenings for reason in screening.review_reasons}
        reasons.update(reason for message in thread.open for reason in message.unreadable)
        if not reasons and not all(any(map(str.isalnum, case.text)) for case in alone):
            reasons.add(ReviewReason.NO_TEXT)
        by_urgency = tuple(sorted(flags.values(), key=lambda flag: (flag.level, flag.rule)))
        return Reading(thread, whole, tuple(dict.fromkeys([whole, *alone])), by_urgency, tuple(sorted(reasons)))

    def _screen(self, case: Case, tenant: str) -> Screening:
        key = content_key(tenant, case.chart_text, case.text)
        if (screening := self._cache.get(key)) is None:
            screening = screen(case)
            self._cache.put(key, screening)
        return screening


def screen(case: Case) -> Screening:
    doubts = {
        ReviewReason.TOO_LONG: case.too_long,
        ReviewReason.UNSUPPORTED_LANGUAGE: not is_supported(case.model_text),
    }
    return Screening(find_red_flags(case), tuple(reason for reason, holds in doubts.items() if holds))


def _unclosed_exchange(thread: Thread) -> tuple[str, str]:
    """The patient's earlier message and the questions that staff asked about it, if that is what is being answered."""
    earlier = [
        m for m in takewhile(lambda m: m is not thread.open[0], thread.messages) if m.sender is not Sender.SYSTEM
    ]
    replies = list(takewhile(lambda message: message.sender is Sender.STAFF, reversed(earlier)))
    question = " ".join(_questions(reply) for reply in reversed(replies)).strip()
    before = earlier[: len(earlier) - len(replies)]
    return before[-1].text if before else "", question


def _questions(reply: Message) -> str:
    return " ".join(sentence.strip() for sentence in _SENTENCE_BREAK.split(reply.text) if "?" in sentence)
