"""Times as people and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo

from inbox_triage.inbox.errors import InvalidInputError

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}(?!\d)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_YEARS = range(1900, 2200)
_LONGEST = 80


def parse_time(text: str, zone: tzinfo, *, day_first: bool | None = None) -> datetime:
    """Return the time in UTC, taking `zone` when the text names none.

    01/02/2027 raises InvalidInputError unless `day_first` settles it, as does anything that is not a whole date.
    """
    try:
        time = _parse(text.strip(), zone, day_first)
        if time.year in _YEARS:
            return in_utc(time, zone)
    except (ValueError, OverflowError, ArithmeticError):
        pass
    raise InvalidInputError("INVALID_TIME", "The time cannot be read. Write it like 2027-01-04T15:00:00Z.")


def in_utc(time: datetime, zone: tzinfo) -> datetime:
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Learn a column's order of day and month from dates such as 25/12/2026. None if it has none, or both kinds."""
    pairs = [(int(found[1]), int(found[3])) for text in texts if (found := _DAY_AND_MONTH.search(text))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def _parse(text: str, zone: tzinfo, day_first: bool | None) -> datetime:
    if len(text) > _LONGEST:
        raise ValueError
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=zone)
    if re.fullmatch(r"1\d{9}(\.\d+)?|1\d{12}", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_spelled(text, day_first)


def _parse_spelled(text: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    numbers = _DAY_AND_MONTH.search(text)
    if numbers and day_first is None:
        first, second = int(numbers[1]), int(numbers[3])
        day_first = numbers[2] == "." or first > 12
        if not day_first and first != second and second <= 12:
            raise InvalidInputError(
                "AMBIGUOUS_TIME", "The date could be day/month or month/day. Write it year first, like 2027-01-04."
            )
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$", "", text)  # dateutil reads GMT+1 as POSIX does: reversed
    one, other = (
        parser.parse(text, default=default, dayfirst=bool(numbers and day_first), tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    )
    if one != other:  # the default showed through, so the text lacks a year, month or day
        raise ValueError
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
