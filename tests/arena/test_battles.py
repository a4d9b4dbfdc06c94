from datetime import UTC, datetime

import pytest
from tests.arena.helpers import ANKLE, CHEST, INBOX, THANKS, clinician

from inbox_triage.arena.battles import ARRIVAL_ORDER, most_telling_pairs
from inbox_triage.arena.records import BattleKind, Outcome, Vote, Voter
from inbox_triage.arena.selection import Selection
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
)
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.store.marks import MarkStore

LEE = clinician("dr-lee")


def for_chest_pain(battle, **details):
    return Vote(Outcome.LEFT if battle.left[0] == CHEST else Outcome.RIGHT, battle.id, **details)


def test_disagreement_comes_first_and_then_the_urgent_close_call():
    assert next(most_telling_pairs([[5, 6, 40, 80], [5, 6, 70, 60]])) == (2, 3)
    assert list(most_telling_pairs([[5, 6, 80, 81]]))[:2] == [(2, 3), (0, 1)]


async def test_sides_are_random_and_the_model_that_agreed_with_the_voter_wins(open_arena, contrary_model):
    arena = open_arena(rankers={"contrary": contrary_model})
    battles = [await arena.battles.of_messages(LEE, [THANKS, CHEST]) for _ in range(25)]
    assert {battle.left for battle in battles} == {(THANKS,), (CHEST,)}
    assert not any(name in repr(battles) for name in ("contrary", "shipped"))
    for battle in battles:
        arena.votes.cast(LEE, for_chest_pain(battle))
    board = arena.votes.leaderboard("default", Selection())
    assert board.kind is BattleKind.MESSAGES
    assert [(entry.model.split("@")[0], entry.win_rate) for entry in board.entries] == [("shipped", 1), ("contrary", 0)]


async def test_a_voter_is_never_asked_about_a_pair_that_they_have_judged(open_arena):
    arena, asked = open_arena(), set()
    for _ in range(3):
        battle = await arena.battles.of_messages(LEE, INBOX)
        asked.add(frozenset(battle.left + battle.right))
        assert arena.votes.cast(LEE, Vote(Outcome.TIE, battle.id)) == ("", "")
    assert len(asked) == 3
    with pytest.raises(ConflictError, match="every pair"):
        await arena.battles.of_messages(LEE, INBOX)
    assert await arena.battles.of_messages(clinician("dr-kim"), INBOX)
    with pytest.raises(InvalidInputError, match="at least 2"):
        await arena.battles.of_messages(LEE, [CHEST, CHEST])


async def test_a_lone_model_meets_arrival_order_and_each_clinician_votes_once(open_arena):
    arena = open_arena()
    battle = await arena.battles.of_inboxes(LEE, INBOX)
    names = arena.votes.cast(LEE, for_chest_pain(battle))
    orders = dict(zip(names, (battle.left, battle.right), strict=True))
    assert orders.pop(ARRIVAL_ORDER) == (THANKS, ANKLE, CHEST)
    assert list(orders.values()) == [(CHEST, ANKLE, THANKS)]
    with pytest.raises(ConflictError, match="already voted"):
        arena.votes.cast(LEE, Vote(Outcome.TIE, battle.id, voter=Voter(npi="1234567893")))
    with pytest.raises(ForbiddenError):
        arena.votes.cast(LEE, Vote(Outcome.TIE, battle.id, voter=Voter("dr-kim")))
    with pytest.raises(NotFoundError):
        arena.votes.cast(clinician("dr-kim", "other"), Vote(Outcome.TIE, battle.id))
    with pytest.raises(NotFoundError):
        await arena.battles.get(Caller("other"), battle.id)
    assert await arena.battles.get(clinician("dr-kim"), battle.id) == battle
    assert arena.votes.cast(clinician("dr-kim"), Vote(Outcome.TIE, battle.id)) == names


async def test_votes_and_overrides_become_training_pairs(open_arena, db):
    arena = open_arena()
    battle = await arena.battles.of_messages(LEE, [THANKS, CHEST])
    arena.votes.cast(LEE, for_chest_pain(battle, voter=Voter(specialty="Nursing", years_of_practice=9)))
    arena.votes.cast(clinician("dr-kim"), Vote(Outcome.TIE, battle.id))
    for case, level in ((THANKS, Level.NO_MEDICAL_NEED), (ANKLE, Level.WITHIN_DAYS)):
        mark = Mark(ThreadKey("", "", case.text), MarkKind.OVERRIDE, "dr-lee", datetime.now(UTC), level=level)
        MarkStore(db).add("default", mark, text=case.text)
    voted, overridden = arena.lessons("default").pairs()
    assert (voted.chosen, voted.rejected, voted.specialty, voted.years_of_practice) == (CHEST, THANKS, "nursing", 9)
    assert "lee" not in voted.voter
    assert (overridden.chosen, overridden.chosen_level, overridden.rejected) == (ANKLE, 3, THANKS)
    assert not list(arena.lessons("other").pairs())


@pytest.mark.parametrize("store_settings", ["sqlite"], indirect=True)
async def test_real_language_models_converse_blind_until_the_vote(open_arena, language_model):
    models = dict.fromkeys(("alpha", "beta"), language_model._asdict())
    arena = open_arena(language_models=models, max_answer_tokens=6, max_turns=3)
    battle = await arena.battles.of_answers(LEE, "What lowers a fever?")
    with pytest.raises(ForbiddenError):
        await arena.battles.follow_up(clinician("dr-kim"), battle.id, "And in a child?")
    longer = await arena.battles.follow_up(LEE, battle.id, "And in a child?")
    assert longer.turns[0] == battle.turns[0]
    assert [bool(turn.left and turn.right) for turn in longer.turns] == [True, True]
    assert sorted(arena.votes.cast(LEE, Vote(Outcome.LEFT, battle.id))) == ["alpha", "beta"]
    with pytest.raises(ConflictError, match="has had a vote"):
        await arena.battles.follow_up(LEE, battle.id, "Who are you?")
    with pytest.raises(TooLargeError):
        await open_arena(language_models=models, max_turns=2).battles.follow_up(LEE, battle.id, "More?")
    assert arena.votes.leaderboard("default", Selection(style_control=True)).votes == 1
    review = await arena.reviews.start("default", "alpha")
    assert sorted("fever" in output.case.text for output in review.outputs) == [True, True]


@pytest.mark.parametrize("store_settings", ["sqlite"], indirect=True)
async def test_an_endpoint_that_fails_is_not_named(open_arena, language_model):
    broken = {"url": f"{language_model.url}/missing", "model": "x"}
    with pytest.raises(UnavailableError, match=r"^One of the language models did not answer \(HTTP 404\)\.$"):
        await open_arena(language_models={"alpha": broken, "beta": broken}).battles.of_answers(LEE, "Hello?")
    with pytest.raises(ConflictError, match="Configure two"):
        await open_arena().battles.of_answers(LEE, "Hello?")
