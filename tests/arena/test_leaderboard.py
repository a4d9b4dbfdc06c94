import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.arena.helpers import coverage, simulated_tally, votes_swayed_by_length

from inbox_triage.arena.bradley_terry import fit
from inbox_triage.arena.leaderboard import HeadToHead, rank
from inbox_triage.arena.records import BattleKind, Outcome
from inbox_triage.arena.style import FEATURES, contrast
from inbox_triage.arena.tally import Result
from inbox_triage.arena.uncertainty import Uncertainty, _student
from inbox_triage.inbox.errors import InvalidInputError


def board(*votes):
    return rank(BattleKind.ANSWERS, [Result(a, b, Outcome(won), *by) for a, b, won, *by in map(str.split, votes)])


def test_two_models_match_the_closed_form():
    result = board(*["a b left"] * 50, *["b a tie"] * 20, *["b a left"] * 10, *["a b neither"] * 7)
    a, b = result.entries
    assert (a.rating + b.rating) / 2 == pytest.approx(1000)
    assert a.rating - b.rating == pytest.approx(400 * math.log10(3))
    assert (a.battles, a.ties, a.neither, a.win_rate, a.lose_rate) == (80, 20, 7, 50 / 80, 10 / 80)
    error = math.sqrt(70 * 0.25**2 + 10 * 0.75**2) / (80 * 0.75 * 0.25)
    assert a.rating_upper - a.rating == pytest.approx(1.96 * error / 2 * 400 / math.log(10), rel=1e-3)
    assert a.p_value_against_next == pytest.approx(math.erfc(math.log(3) / error / math.sqrt(2)), rel=1e-3)
    assert b.p_value_against_next is None
    assert result.head_to_head == [HeadToHead("a", "b", 50, 10, 20, 7), HeadToHead("b", "a", 10, 50, 20, 7)]
    assert not result.notes


def test_elo_follows_the_order_of_the_votes_and_ignores_neither():
    elo = {entry.model: entry.elo for entry in board("a b left", "a b neither", "a b right").entries}
    assert elo["a"] == pytest.approx(1002 - 4 / (1 + 10 ** (-4 / 400)))


def test_an_unbeaten_model_is_provisional_with_a_wide_interval():
    result = board(*["a b left"] * 3, *["b c left", "b c right"] * 50)
    assert [entry.provisional for entry in result.entries] == [True, False, False]
    assert result.entries[0].rating_lower < 1000 < result.entries[0].rating
    assert result.entries[0].p_value_against_next > 0.05
    assert "unbeaten" in result.notes[0]


def test_groups_that_never_met_are_rated_apart():
    result = board(*["a b left"] * 4, "a b right", "c d left", "c d right", "a c neither", "e a neither")
    assert [(entry.model, entry.group) for entry in result.entries] == [*zip("abcde", (1, 1, 2, 2, 0), strict=True)]
    assert [entry.p_value_against_next is None for entry in result.entries] == [False, True, False, True, True]
    assert [entry.rating for entry in result.entries[2:]] == [1000, 1000, None]
    assert "never met" in result.notes[0]


def test_many_votes_from_two_voters_prove_less_than_the_same_from_many():
    def width(voters):
        votes = [f"a b {'left' if n < 120 else 'right'} v{n * voters // 200}" for n in range(200)]
        entry = board(*votes).entries[0]
        return entry.rating_upper - entry.rating_lower

    assert width(2) > 5 * width(200)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.permutations("abcde"), st.sampled_from(Outcome), st.sampled_from(["", "v", "w"])), min_size=1)
)
def test_any_votes_give_finite_open_intervals_whichever_the_sides(votes):
    other = {Outcome.LEFT: Outcome.RIGHT, Outcome.RIGHT: Outcome.LEFT}
    one = rank(BattleKind.ANSWERS, [Result(m[0], m[1], won, by) for m, won, by in votes])
    mirrored = rank(BattleKind.ANSWERS, [Result(m[1], m[0], other.get(won, won), by) for m, won, by in votes[::-1]])
    assert {e.model: e.rating for e in one.entries} == pytest.approx({e.model: e.rating for e in mirrored.entries})
    assert all(-1e5 < e.rating_lower < e.rating - 1 < e.rating_upper < 1e5 for e in one.entries if e.battles)


@pytest.mark.parametrize("design", [{}, {"voters": 40, "taste": 0.5}])
def test_intervals_hold_the_truth_95_times_in_100(design):
    assert 0.93 <= coverage(150, votes=2000, **design) <= 0.97


def test_voters_are_summed_the_same_in_any_number_of_blocks(monkeypatch):
    tally, _ = simulated_tally(0, 2000, voters=30, taste=0.5, style=[0.3])
    tally = replace(tally, voter=np.where(tally.voter == 7, -1, tally.voter))
    whole = [Uncertainty(tally, fit(tally)).of(n).half_width for n in range(9)]
    monkeypatch.setattr("inbox_triage.arena.uncertainty._CELLS_AT_ONCE", 56)
    assert [Uncertainty(tally, fit(tally)).of(n).half_width for n in range(9)] == pytest.approx(whole)


@pytest.mark.parametrize(("freedom", "critical"), [(1, 12.706), (5, 2.571), (120, 1.980)])
def test_students_t_matches_the_printed_tables(freedom, critical):
    assert np.interp(critical, *_student(freedom)) == pytest.approx(0.05, abs=1e-4)


def test_style_control_finds_a_planted_liking_and_takes_away_its_gain():
    votes = votes_swayed_by_length(0, 15_000, 0.5)
    assert rank(BattleKind.ANSWERS, votes).entries[0].rating > 1050
    controlled = rank(BattleKind.ANSWERS, [*votes, Result("a", "b", Outcome.LEFT)], style_control=True)
    length, bold = controlled.style
    assert (length.feature, length.coefficient) == ("length", pytest.approx(0.5, rel=0.1))
    assert bold.lower < 0 < bold.upper
    assert controlled.entries[0].rating < 1015
    assert "left out 1 votes" in controlled.notes[0]


def test_a_style_that_only_one_model_uses_cannot_be_told_from_the_model():
    votes = [Result("a", "b", Outcome.LEFT if n % 4 else Outcome.RIGHT, None, [0, 1, 0, 0, 0]) for n in range(2000)]
    result = rank(BattleKind.ANSWERS, votes, style_control=True)
    assert result.style[0].upper - result.style[0].lower > 4
    assert result.entries[0].p_value_against_next > 0.05


def test_style_control_without_text_says_so():
    with pytest.raises(InvalidInputError, match="left_text"):
        rank(BattleKind.ANSWERS, [Result("a", "b", Outcome.LEFT)], style_control=True)


def test_each_feature_of_style_is_counted():
    dressed, plain = "# Plan\n1. **Rest** [1]\n- fluids", "Rest and fluids, two days or so"
    assert dict(zip(FEATURES, contrast(dressed, plain), strict=True)) == {
        "length": 0, "bold": 1, "lists": 1, "headers": 1, "citations": 1
    }  # fmt: skip
