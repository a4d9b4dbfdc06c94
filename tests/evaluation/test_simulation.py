import json

import numpy as np
import pytest
from tests.helpers import run

from inbox_triage.evaluation.clinic import Clinic, Traffic
from inbox_triage.evaluation.simulation import policies, replay
from inbox_triage.inbox.records import Level
from inbox_triage.triage.clock import ClockSettings
from inbox_triage.triage.order import AgingSettings

ALWAYS_OPEN = Clinic(staff=1, opens=0, closes=24, open_days=7)


def waits(clinic, arrives, takes, scores, policy):
    levels = np.array([Level.of_score(score) for score in scores])
    traffic = Traffic(np.array(arrives), np.array(takes), levels, levels, np.array(scores), np.zeros(len(scores), bool))
    return replay(clinic, traffic, policies(traffic, ClockSettings().due_hours, AgingSettings())[policy])


def test_arrival_order_matches_queueing_theory():
    chance, count = np.random.default_rng(0), 30_000
    arrives, takes = chance.exponential(2, count).cumsum(), chance.exponential(1, count)
    assert waits(ALWAYS_OPEN, arrives, takes, [40.0] * count, "arrival order").mean() == pytest.approx(1, rel=0.1)


def test_after_a_weekend_the_emergency_is_opened_first():
    friday_night, sunday_night = 4 * 24 + 20.0, 6 * 24 + 20.0
    found = waits(Clinic(staff=1), [friday_night, sunday_night], [1.0, 1.0], [10.0, 95.0], "inbox-triage")
    assert list(found) == [61, 12]


def test_an_overdue_refill_passes_a_fresh_routine_message_only_with_aging():
    inbox = ([0.0, 1.0, 79.0], [80.0, 1.0, 1.0], [95.0, 5.0, 50.0])
    assert list(waits(ALWAYS_OPEN, *inbox, "inbox-triage")) == [0, 79, 2]
    assert list(waits(ALWAYS_OPEN, *inbox, "strict urgency")) == [0, 80, 1]


def test_a_site_replays_its_own_arrivals(tmp_path):
    times = [
        f"2027-01-{day:02} {hour:02}:{minute:02}"
        for day in (4, 5, 6)
        for hour in range(24)
        for minute in range(0, 60, 5)
    ]
    (tmp_path / "times.csv").write_text("\n".join(["Sent Time", *times]))
    flags = ["--arrivals", tmp_path / "times.csv", "--load", 95, "--plot", tmp_path / "waits.png", "--format", "json"]
    (load,) = json.loads(run("simulate", *flags).stdout)["loads"]
    medians = {row["policy"]: row["emergency_median"] for row in load["policies"]}
    assert medians["inbox-triage"] < medians["arrival order"]
    assert (tmp_path / "waits.png").read_bytes().startswith(b"\x89PNG")
