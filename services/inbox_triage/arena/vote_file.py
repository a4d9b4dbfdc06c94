"""Votes from CSV or JSON Lines. A bad row is reported with its line, and the rest are kept."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from datetime import UTC
from functools import lru_cache
from typing import NamedTuple

from inbox_triage.arena.checks import check_vote
from inbox_triage.arena.records import BattleKind, Outcome, Problem, Vote, Voter
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.tables import Row, column_name, read_rows
from inbox_triage.inbox.times import is_day_first, parse_time

_OTHER_NAMES = {
    "left": "model_a left_model",
    "right": "model_b right_model",
    "winner": "outcome",
    "voter": "voter_id judge",
    "battle": "battle_id",
    "time": "timestamp tstamp date",
    "left_text": "response_a",
    "right_text": "response_b",
    "years_of_practice": "years",
}
_ALIASES = {alias: name for name, aliases in _OTHER_NAMES.items() for alias in aliases.split()}
_OUTCOMES = {
    **dict.fromkeys(("left", "a", "model_a"), Outcome.LEFT),
    **dict.fromkeys(("right", "b", "model_b"), Outcome.RIGHT),
    **dict.fromkeys(("tie", "draw"), Outcome.TIE),
    **dict.fromkeys(("neither", "both_bad", "tie_bothbad"), Outcome.NEITHER),
}
_BLANKS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"})
_ANSWERS = ("left_text", "right_text")
_IDS = ("voter", "npi", "battle", "request_id")


class VoteFile(NamedTuple):
    votes: list[tuple[int, Vote]]
    problems: list[Problem]


def read_votes(data: bytes) -> VoteFile:
    """The sound votes with their lines. Times without a zone are UTC."""
    rows = list(read_rows(data, ("left", "right", "winner"), _ALIASES))
    day_first = is_day_first(str(row.values["time"]) for row in rows if "time" in row.values)
    file = VoteFile([], [])
    for row in rows:
        try:
            file.votes.append((row.line, _vote(row, day_first)))
        except InvalidInputError as error:
            file.problems.append(Problem(row.line, error.reason, str(error)))
    return file


def outcome_of(word: str) -> Outcome | None:
    return _OUTCOMES.get(column_name(word))


def with_request_ids(votes: list[tuple[int, Vote]], batch: str) -> list[tuple[int, Vote]]:
    """Name each vote by its content, so that a file that has been mended or has grown can be imported again.

    Equal rows are numbered. A row with no time and no battle could recur in another file, so `batch` sets it apart.
    """
    seen: Counter[str] = Counter()
    named = []
    for line, vote in votes:
        if not (vote.request_id or (vote.battle and (vote.voter.id or vote.voter.npi))):
            who = vote.voter.id or vote.voter.npi
            content = f"{vote.left}\0{vote.right}\0{vote.outcome}\0{who}\0{vote.battle}\0{vote.time or batch}"
            digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()[:32]
            seen[digest] += 1
            vote = replace(vote, request_id=f"{digest}-{seen[digest]}")
        named.append((line, vote))
    return named


def _vote(row: Row, day_first: bool | None) -> Vote:
    if row.error:
        raise InvalidInputError("BAD_ROW", row.error)
    cell = {name: _cell(name, value) for name, value in row.values.items()}.get
    vote = Vote(
        outcome=outcome_of(cell("winner", "")),
        battle=cell("battle", ""),
        request_id=cell("request_id", ""),
        voter=Voter(cell("voter", ""), cell("specialty", ""), _years(cell("years_of_practice", "")), cell("npi", "")),
        reason=cell("reason", ""),
        left=cell("left", ""),
        right=cell("right", ""),
        kind=_kind(cell("kind", "")),
        left_text=cell("left_text", ""),
        right_text=cell("right_text", ""),
        time=parse_time(time, UTC, day_first=day_first) if (time := cell("time")) else None,
    )
    if not (vote.left and vote.right):
        raise InvalidInputError("MISSING_MODEL", "The row must name a model in both left and right.")
    check_vote(vote)
    return vote


def _cell(name: str, value: object) -> str:
    """A spreadsheet's 17.0, no-break spaces and words for "empty" must not make a new voter or model."""
    text = "" if value is None else str(value)
    if name in _ANSWERS:
        return text
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if name in _IDS and text.removesuffix(".0").isdecimal():
        return text.removesuffix(".0")
    return "" if text.lower() in _BLANKS else text


def _years(text: str) -> int | None:
    if not text:
        return None
    found = re.fullmatch(r"([0-9]{1,3})([.,][0-9]+)?", text)
    return int(found[1]) if found else -1


@lru_cache(maxsize=16)
def _kind(text: str) -> BattleKind:
    try:
        return BattleKind(text.lower() or BattleKind.ANSWERS)
    except ValueError:
        raise InvalidInputError("UNKNOWN_KIND", "The kind must be messages, inboxes or answers.") from None
