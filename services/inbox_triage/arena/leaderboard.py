"""From votes to a leaderboard that says what the votes cannot show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inbox_triage.arena import bradley_terry
from inbox_triage.arena.records import BattleKind
from inbox_triage.arena.style import FEATURES
from inbox_triage.arena.tally import NEITHER, SCORES, Result, Tally
from inbox_triage.arena.uncertainty import Uncertainty
from inbox_triage.inbox.errors import InvalidInputError

MEAN = 1000.0
POINTS_PER_LOG_ODDS = 400 / math.log(10)
ELO_K = 4


@dataclass(frozen=True, slots=True)
class Entry:
    """Ratings compare only within a `group`. A model whose every vote was "neither" has no rating and no group."""

    model: str
    battles: int
    ties: int
    neither: int
    elo: float | None = None
    win_rate: float | None = None
    lose_rate: float | None = None
    rating: float | None = None
    rating_lower: float | None = None
    rating_upper: float | None = None
    p_value_against_next: float | None = None
    group: int = 0
    provisional: bool = False


@dataclass(frozen=True, slots=True)
class HeadToHead:
    model: str
    opponent: str
    wins: int
    losses: int
    ties: int
    neither: int


@dataclass(frozen=True, slots=True)
class StyleCoefficient:
    """The log-odds of winning that one standard deviation of a feature brings."""

    feature: str
    coefficient: float
    lower: float
    upper: float


@dataclass(frozen=True, slots=True)
class Leaderboard:
    kind: BattleKind
    votes: int = 0
    clustered_by_voter: bool = False
    entries: list[Entry] = field(default_factory=list)
    head_to_head: list[HeadToHead] = field(default_factory=list)
    style: list[StyleCoefficient] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def rank(kind: BattleKind, results: Sequence[Result], *, style_control: bool = False) -> Leaderboard:
    if not results:
        return Leaderboard(kind, notes=["No votes match."])
    tally, features = _with_style(results) if style_control else (Tally.of(results), [])
    fit = bradley_terry.fit(tally)
    uncertainty = Uncertainty(tally, fit)
    entries = _entries(tally, fit, uncertainty)
    style = []
    for parameter, feature in enumerate(features, start=len(tally.models)):
        value, margin = float(fit.parameters[parameter]), uncertainty.of(parameter).half_width
        style.append(StyleCoefficient(feature, value, value - margin, value + margin))
    notes = _notes(entries, left_out=len(results) - len(tally.left))
    return Leaderboard(kind, len(tally.left), uncertainty.clustered, entries, _head_to_head(tally), style, notes)


def elo(tally: Tally) -> list[float]:
    """Online Elo, which depends on the order of the votes."""
    ratings = [MEAN] * len(tally.models)
    decided = tally.outcome != NEITHER
    columns = (tally.left[decided], tally.right[decided], SCORES[tally.outcome[decided]])
    for left, right, score in zip(*(column.tolist() for column in columns), strict=True):
        change = ELO_K * (score - 1 / (1 + 10 ** ((ratings[right] - ratings[left]) / 400)))
        ratings[left] += change
        ratings[right] -= change
    return ratings


def _with_style(results: Sequence[Result]) -> tuple[Tally, list[str]]:
    """Features are scaled but not centred, so that swapping the sides of a vote changes nothing."""
    styled = [result for result in results if result.style]
    if not styled:
        raise InvalidInputError("NO_STYLE", "Style control needs votes with both answers: left_text and right_text.")
    style = np.array([result.style for result in styled], dtype=float)
    deviation = np.sqrt((style**2).mean(0))
    varies = np.flatnonzero(deviation)
    return replace(Tally.of(styled), style=style[:, varies] / deviation[varies]), [FEATURES[index] for index in varies]


def _entries(tally: Tally, fit: bradley_terry.Fit, uncertainty: Uncertainty) -> list[Entry]:
    """The group with most battles first, and the best first within each."""
    battles, elos = tally.battles.sum(1), elo(tally)
    weight = np.bincount(fit.group, battles)[fit.group]
    order = sorted(
        range(len(tally.models)),
        key=lambda model: (
            -weight[model],
            fit.group[model],
            -round(fit.parameters.item(model), 9),
            tally.models[model],
        ),
    )
    groups: dict[int, int] = {}
    entries = []
    for model, below in zip(order, [*order[1:], None], strict=True):
        entry = Entry(
            tally.models[model], int(battles[model]), int(tally.ties[model].sum()), int(tally.neither[model].sum())
        )
        if entry.battles:
            rating = MEAN + POINTS_PER_LOG_ODDS * float(fit.parameters[model])
            margin = POINTS_PER_LOG_ODDS * uncertainty.of(model).half_width
            comparable = below is not None and fit.group[below] == fit.group[model]
            entry = replace(
                entry,
                elo=elos[model],
                win_rate=int(tally.wins[model].sum()) / entry.battles,
                lose_rate=int(tally.wins[:, model].sum()) / entry.battles,
                rating=rating,
                rating_lower=rating - margin,
                rating_upper=rating + margin,
                p_value_against_next=uncertainty.of(model, minus=below).p_value if comparable else None,
                group=groups.setdefault(fit.group[model], len(groups) + 1),
                provisional=bool(fit.unbounded[model]),
            )
        entries.append(entry)
    return entries


def _head_to_head(tally: Tally) -> list[HeadToHead]:
    tables = (tally.wins, tally.wins.T, tally.ties, tally.neither)
    return [
        HeadToHead(tally.models[one], tally.models[other], *(int(table[one, other]) for table in tables))
        for one, other in np.argwhere(tally.battles + tally.neither)
    ]


def _notes(entries: Sequence[Entry], left_out: int) -> list[str]:
    notes = []
    if (groups := max(entry.group for entry in entries)) > 1:
        notes.append(f"These models form {groups} groups that never met. Ratings compare only within a group.")
    if provisional := ", ".join(entry.model for entry in entries if entry.provisional):
        notes.append(
            f"Provisional: {provisional}. They are unbeaten or winless against the others, alone or together, so the "
            "votes set no limit to the gap. One imagined tie makes their ratings finite."
        )
    if unrated := ", ".join(entry.model for entry in entries if not entry.battles):
        notes.append(f'Not rated, since every vote was "neither": {unrated}.')
    if left_out:
        notes.append(f"Style control left out {left_out} votes that came without the answers' text.")
    return notes
