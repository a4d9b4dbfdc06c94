import numpy as np
import pytest

from inbox_triage.inbox.records import Level
from inbox_triage.triage.order import AgingSettings, band, win_rates
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

MATRIX = np.array([[0.5, 0.9, 0.6], [0.1, 0.5, 0.2], [0.4, 0.8, 0.5]], dtype=np.float32)


def test_win_rate_is_the_row_mean_without_the_diagonal():
    assert win_rates(MATRIX) == pytest.approx([0.75, 0.15, 0.6])
    assert list(win_rates(MATRIX[:1, :1])) == [0.5]


def test_aging_adds_to_the_log_odds_of_every_pair():
    aged = win_rates(MATRIX, np.log([1, 9, 1]))
    assert aged[1] == pytest.approx((0.5 + 1.8 / 2.6) / 2)


def test_aging_reaches_its_strength_at_the_due_time_and_levels_off():
    gains = AgingSettings(strength=3).gain([0, 36, 72, 144, 3600], 72, emergency=False)
    assert gains[0] == 0 < gains[1] < gains[2] == 3 < gains[3] == gains[4]


def test_the_bands_stand_in_their_documented_order():
    states = [(1, False, False), (2, True, True), (3, True, False), (3, False, False)]
    states += [(4, False, True), (5, False, True), (6, False, True), (4, False, False)]
    bands = [band(Level(level), needs_review=review, overdue=overdue) for level, review, overdue in states]
    assert bands == sorted(set(bands), reverse=True)


def test_no_wait_gains_an_emergency_more_than_three_points():
    gains = AgingSettings().gain([0, 0.1, 4, 3600], 0, emergency=True) * POINTS_PER_LOG_ODDS
    assert gains[0] == 0 < gains[1] < gains[2] == gains[3] == 3
