"""Tunes the urgency model to one site's votes and overrides, and measures it. It never promotes."""

import hashlib
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np

from inbox_triage.arena.lessons import Lessons
from inbox_triage.arena.registry import REPORT_FILE, SHIPPED, Registry, TuningReport
from inbox_triage.inbox.errors import ConflictError
from inbox_triage.inbox.records import Level
from inbox_triage.training.site_head import PENALTIES, Adjustment, Evidence, fit_adjustment, surprise
from inbox_triage.training.site_measures import Levelled, bundled_anchors, bundled_checks, measures
from inbox_triage.training.site_model import SiteModel
from inbox_triage.urgency.case import Case

FEWEST_LESSONS = 30
_ONE_IN = 7
# In log-odds: how far inside its level an overridden message should land.
_MARGIN = 0.3


def tune(registry: Registry, name: str, tenant: str, lessons: Lessons, checks: Levelled = ()) -> TuningReport:
    """Always from the shipped model and all the lessons so far, so that errors do not build up over time."""
    folder = registry.new_folder(name)
    taught, held_out = split(lessons, "test")
    if _size(taught) < FEWEST_LESSONS or not any(held_out.pairs()):
        raise ConflictError(
            "TOO_FEW_LESSONS",
            f"Tuning needs {FEWEST_LESSONS} votes on messages or overrides to learn from, and some more to hold out. "
            f"There are {_size(lessons)} in all.",
        )
    shipped = SiteModel(registry.model(SHIPPED))
    current = shipped if registry.serving() == SHIPPED else SiteModel(registry.model(registry.serving()))
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        tuned = shipped.copy_with(_learn(shipped, taught), Path(scratch) / name)
        report = TuningReport(
            name=name,
            tenant=tenant,
            at=datetime.now(UTC),
            version=tuned.folder.version,
            compared_with=current.folder.version,
            pairs=len(taught.votes),
            overrides=len(taught.overrides),
            measures=tuple(
                measures(current, tuned, held_out, {"bundled checks": bundled_checks(), "your checks": checks})
            ),
        )
        (tuned.folder.path / REPORT_FILE).write_bytes(msgspec.json.encode(report))
        tuned.folder.path.rename(folder)
    return report


def split(lessons: Lessons, purpose: str) -> tuple[Lessons, Lessons]:
    """Hold out one message in seven, with every lesson that names it.

    The text alone decides, so a message that is held out now was also held out from every earlier site model.
    """

    def held(*cases: Case) -> bool:
        digests = (hashlib.sha256(f"{purpose}\0{case.text}".encode()).digest() for case in cases)
        return any(int.from_bytes(digest) % _ONE_IN == 0 for digest in digests)

    def part(wanted: bool) -> Lessons:
        return Lessons(
            [pair for pair in lessons.votes if held(pair.chosen, pair.rejected) == wanted],
            [(case, level) for case, level in lessons.overrides if held(case) == wanted],
        )

    return part(False), part(True)


def _learn(model: SiteModel, lessons: Lessons) -> Adjustment:
    """A second split chooses how far to trust the lessons."""
    first, rest = split(lessons, "penalty")
    anchors, penalty = [case for case, _ in bundled_anchors()], PENALTIES[0]
    if _size(first) and _size(rest):
        fitted, tried = _evidence(model, first, anchors), _evidence(model, rest, [])
        penalty = min(PENALTIES, key=lambda each: surprise(tried, fit_adjustment(fitted, each)))
    return fit_adjustment(_evidence(model, lessons, anchors), penalty)


def _evidence(model: SiteModel, lessons: Lessons, anchors: list[Case]) -> Evidence:
    """An overridden message belongs in its level. What the model calls an emergency must otherwise not sink."""
    named = [case for pair in lessons.votes for case in (pair.chosen, pair.rejected)]
    row = {case: index for index, case in enumerate(dict.fromkeys([*named, *dict(lessons.overrides), *anchors]))}
    scores = model.log_odds(row)
    line = model.band(Level.WITHIN_HOURS)[0]
    lowest = np.where(scores >= line, scores, -np.inf)
    highest = np.full(len(row), np.inf)
    for case, level in lessons.overrides:
        low, high = model.band(level)
        margin = min(_MARGIN, (high - low) / 2)
        lowest[row[case]], highest[row[case]] = low + margin, high - margin
    pairs = np.array([row[case] for case in named], dtype=np.intp).reshape(-1, 2)
    return Evidence(model.vectors(row), scores, pairs, lowest, highest)


def _size(lessons: Lessons) -> int:
    return len(lessons.votes) + len(lessons.overrides)
