"""When a message is due."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inbox_triage.inbox.records import Level

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
Hours = Annotated[float, Field(ge=0, le=24 * 90)]


class BusinessHours(BaseModel):
    """When the clinic is open, in the clock's zone."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    opens: time = time(8)
    closes: time = time(17)
    days: frozenset[Weekday] = Field(default=frozenset(get_args(Weekday)[:5]), min_length=1)

    @model_validator(mode="after")
    def _opens_first(self) -> Self:
        if self.opens.tzinfo or self.closes.tzinfo or self.opens >= self.closes:
            raise ValueError("opens must be before closes, both in local time, like 08:00")
        return self


class ClockSettings(BaseModel):
    """Due hours for levels 1 to 6. Emergencies always run around the clock.

    With business hours or holidays, levels 3 to 6 count open days only: 24 hours is the same time on the next open
    day, so the due hours keep their meaning, and a message that arrives after hours starts at the next opening.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    due_hours: tuple[Hours, Hours, Hours, Hours, Hours, Hours] = (0, 4, 24, 72, 72, 72)
    business_hours: BusinessHours | None = None
    holidays: frozenset[date] = frozenset()
    zone: ZoneInfo = ZoneInfo("UTC")

    @model_validator(mode="after")
    def _urgent_is_sooner(self) -> Self:
        if list(self.due_hours) != sorted(self.due_hours):
            raise ValueError("due_hours must not fall from level 1 to level 6")
        return self

    def due_time(self, level: Level, since: datetime) -> datetime:
        allowed = timedelta(hours=self.due_hours[level - 1])
        if level.is_emergency or not (self.business_hours or self.holidays):
            return since.astimezone(UTC) + allowed
        now = self._next_open(since.astimezone(self.zone))
        while allowed > (rest_of_day := self._at(now.date() + timedelta(days=1), time.min) - now):
            allowed -= rest_of_day
            now = self._at(self._open_day(now.date() + timedelta(days=1)), time.min)
        return self._next_open(now + allowed).astimezone(UTC)

    def _next_open(self, moment: datetime) -> datetime:
        hours = self.business_hours
        opens, closes = (hours.opens, hours.closes) if hours else (time.min, time.max)
        day = self._open_day(moment.date() + timedelta(days=moment.time() > closes))
        return max(moment, self._at(day, opens))

    def _open_day(self, day: date) -> date:
        hours = self.business_hours
        while day in self.holidays or (hours and get_args(Weekday)[day.weekday()] not in hours.days):
            day += timedelta(days=1)
        return day

    def _at(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self.zone)
