import itertools
from dataclasses import replace

import pytest
from tests.arena.helpers import CHEST, shorten_tuning

from inbox_triage.arena.lessons import Lessons, TrainingPair
from inbox_triage.arena.registry import SHIPPED, Registry, promoted_folder
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, NotFoundError
from inbox_triage.inbox.records import Level
from inbox_triage.store.settings import StoreSettings
from inbox_triage.training import site
from inbox_triage.training.site_measures import bundled_anchors, bundled_checks
from inbox_triage.training.site_model import SiteModel
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ModelFolder

DAYS = ("today", "since Monday", "this week", "again", "since the weekend", "lately", "this month")
FORMS = [Case(f"I need my {form} form signed {day}.") for form in ("work", "school", "travel", "camp") for day in DAYS]
COLDS = [
    Case(f"I have had a {ail} {day}.") for ail in ("runny nose", "mild cough", "sore toe", "dry skin") for day in DAYS
]
FORMS_FIRST = Lessons([TrainingPair(*pair) for pair in list(itertools.product(FORMS, COLDS))[::5]], [])


@pytest.fixture
def settings(tmp_path, monkeypatch):
    shorten_tuning(monkeypatch)
    return StoreSettings(data_dir=tmp_path / "data")


def test_a_site_with_other_preferences_gets_a_model_that_shares_them_once_promoted(settings):
    registry = Registry(settings)
    report = site.tune(registry, "first", "default", FORMS_FIRST)
    accuracy, recall, _ = report.measures
    assert accuracy.tuned > max(0.8, accuracy.current + 0.3)
    assert recall.may_not_fall
    assert promoted_folder(settings) is None

    with pytest.raises(ConflictError, match="dangerous"):
        registry.promote("first", "admin", {report.version})
    registry.promote("first", "admin", ())
    assert ModelFolder(promoted_folder(settings)).version == report.version != ModelFolder().version
    assert registry.roll_back("admin", set) == SHIPPED
    assert promoted_folder(settings) is None
    assert [change.promoted for change in registry.history()] == [("first",), ()]
    with pytest.raises(ConflictError, match="already"):
        registry.roll_back("admin", set)


def test_a_model_is_measured_against_the_one_that_serves_and_a_rollback_skips_the_dangerous(settings):
    registry = Registry(settings)
    first = site.tune(registry, "first", "default", FORMS_FIRST)
    site.tune(registry, "stale", "default", FORMS_FIRST)
    registry.promote("first", "admin", ())
    second = site.tune(registry, "second", "default", FORMS_FIRST)
    assert second.measures[0].current == first.measures[0].tuned
    with pytest.raises(ConflictError, match="no longer serves"):
        registry.promote("stale", "admin", ())
    registry.promote("second", "admin", ())
    assert registry.roll_back("admin", lambda: {first.version}) == SHIPPED


def test_overrides_that_teach_a_model_to_miss_emergencies_cannot_be_promoted(settings, monkeypatch):
    monkeypatch.setattr(site, "bundled_anchors", list)
    alarming = [replace(CHEST, text=f"{CHEST.text} It is {hour} o'clock.") for hour in range(24)]
    overrides = [(case, Level.NO_MEDICAL_NEED) for case in alarming] + [(case, Level.SELF_CARE) for case in COLDS]
    registry = Registry(settings)
    assert site.tune(registry, "careless", "default", Lessons([], overrides)).falls
    with pytest.raises(ConflictError, match="Emergency recall on bundled checks falls"):
        registry.promote("careless", "admin", ())
    assert promoted_folder(settings) is None


def test_overrides_move_like_messages_toward_the_level_given(settings):
    overrides = [(case, Level.WITHIN_DAYS) for case in FORMS] + [(case, Level.SELF_CARE) for case in COLDS]
    registry = Registry(settings)
    site.tune(registry, "forms", "default", Lessons([], overrides))
    unseen = [Case("I need my sports form signed today.")]
    assert SiteModel(registry.model("forms")).levels(unseen) < SiteModel(ModelFolder()).levels(unseen)


def test_no_held_out_message_is_taught():
    taught, held_out = site.split(FORMS_FIRST, "test")
    seen = {case for pair in taught.votes for case in (pair.chosen, pair.rejected)}
    assert held_out.votes
    assert not any({pair.chosen, pair.rejected} <= seen for pair in held_out.votes)


def test_too_little_to_learn_from_and_bad_names_are_refused(settings):
    registry = Registry(settings)
    with pytest.raises(ConflictError, match="There are 5"):
        site.tune(registry, "early", "default", Lessons(FORMS_FIRST.votes[:5], []))
    with pytest.raises(NotFoundError):
        registry.promote("early", "admin", ())
    for name in ("../up", SHIPPED):
        with pytest.raises(InvalidInputError):
            registry.new_folder(name)


def test_the_bundled_checks_are_no_part_of_tuning():
    assert sum(level.is_emergency for _, level in bundled_checks()) >= 40
    assert {case.text for case, _ in bundled_checks()}.isdisjoint(case.text for case, _ in bundled_anchors())
