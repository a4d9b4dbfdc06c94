from datetime import datetime

import pytest
from pydantic import ValidationError

from inbox_triage.inbox.records import Level
from inbox_triage.triage.clock import ClockSettings

OFFICE = ClockSettings(business_hours={}, holidays=["2027-01-18"], zone="America/New_York")


@pytest.mark.parametrize(
    ("clock", "level", "since", "due"),
    [
        (ClockSettings(), 1, "2027-01-09T03:00Z", "2027-01-09T03:00Z"),
        (ClockSettings(), 4, "2027-01-09T03:00Z", "2027-01-12T03:00Z"),
        (OFFICE, 2, "2027-01-09T23:00-05:00", "2027-01-10T03:00-05:00"),
        (OFFICE, 3, "2027-01-08T16:00-05:00", "2027-01-11T16:00-05:00"),
        (OFFICE, 3, "2027-01-08T18:00-05:00", "2027-01-12T08:00-05:00"),
        (OFFICE, 4, "2027-01-15T10:00-05:00", "2027-01-21T10:00-05:00"),
        (OFFICE, 3, "2027-03-12T10:00-05:00", "2027-03-15T10:00-04:00"),
        (ClockSettings(holidays=["2027-01-10"]), 3, "2027-01-09T03:00Z", "2027-01-11T03:00Z"),
    ],
)
def test_due_times(clock, level, since, due):
    assert clock.due_time(Level(level), datetime.fromisoformat(since)) == datetime.fromisoformat(due)


@pytest.mark.parametrize("wrong", [{"due_hours": [4, 0, 24, 72, 72, 72]}, {"business_hours": {"opens": "18:00"}}])
def test_senseless_clocks_are_refused(wrong):
    with pytest.raises(ValidationError):
        ClockSettings(**wrong)
