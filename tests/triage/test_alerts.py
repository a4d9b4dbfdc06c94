import json
from datetime import UTC, datetime, timedelta

import pytest
from tests.postgres import postgres, store_settings  # noqa: F401

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.records import Level, Message, Thread
from inbox_triage.store.alerts import AlertStore
from inbox_triage.store.database import Database
from inbox_triage.store.settings import StoreSettings
from inbox_triage.triage.alerts import Alerts, Watched

NOW = datetime(2027, 1, 4, 15, tzinfo=UTC)


def item(name, level=1, minutes_old=(1,)):
    said = [Message(f"{name}{n}", "secret words", NOW - timedelta(minutes=old)) for n, old in enumerate(minutes_old)]
    return Watched(Thread(name, tuple(said), tuple(said), said[0].sent), Level(level), needs_review=level > 2)


class Pager:
    """Every round has new Alerts, as after a restart."""

    def __init__(self, database):
        self.database = database
        self.up = True
        self.tried = []

    async def send(self, key, body):
        assert "secret" not in body
        self.tried.append((key, json.loads(body)))
        return self.up

    def alerts(self, tenant="clinic"):
        store = AlertStore(self.database, tenant, "ehr")
        return Alerts(store, self.send, "ehr", escalate_after=timedelta(minutes=30), backlog_after=timedelta(hours=1))

    async def round(self, minute, *items, tenant="clinic"):
        alerts, now, before = self.alerts(tenant), NOW + timedelta(minutes=minute), len(self.tried)
        await alerts.notice(items, now)
        await alerts.deliver(now)
        return sorted((body["type"], *(i["id"] for i in body["items"])) for _, body in self.tried[before:])


@pytest.fixture
def pager(store_settings):  # noqa: F811
    database = Database(store_settings)
    yield Pager(database)
    database.close()


async def test_an_emergency_alerts_once_again_if_it_worsens_and_escalates_once(pager):
    photo = item("photo", 4)
    assert await pager.round(0, item("a", 2), photo) == [("emergency", "a")]
    assert await pager.round(1, item("a", 2, (1, 0)), photo) == []
    assert await pager.round(2, item("a", 1), photo) == [("emergency", "a")]
    assert await pager.round(33, item("a", 1), photo) == [("escalation", "a"), ("escalation", "photo")]
    assert await pager.round(99, item("a", 1), photo) == []
    assert await pager.round(0, item("a", 1), tenant="another") == [("emergency", "a")]


async def test_an_alert_is_retried_under_one_key_until_delivered(pager):
    pager.up = False
    await pager.round(0, item("a"))
    pager.up = True
    assert await pager.round(1) == [("emergency", "a")]
    assert await pager.round(2) == []
    assert pager.tried[0] == pager.tried[1]


async def test_the_old_backlog_is_one_summary_until_a_patient_writes_again(pager):
    old = [item(name, minutes_old=(600,)) for name in "ab"]
    assert await pager.round(0, *old, item("new")) == [("backlog", "a", "b"), ("emergency", "new")]
    assert await pager.round(1, *old) == []
    assert await pager.round(31, *old) == [("backlog_escalation", "a", "b")]
    assert await pager.round(32, item("a", minutes_old=(600, 0)), old[1]) == [("emergency", "a")]


async def test_without_a_database_a_new_emergency_still_goes_out_once(tmp_path):
    (tmp_path / "file").touch()
    pager = Pager(Database(StoreSettings(data_dir=tmp_path / "file" / "folder")))
    alerts = pager.alerts()
    for _ in range(2):
        with pytest.raises(UnavailableError):
            await alerts.notice([item("a")], NOW)
        await alerts.deliver(NOW)
    assert [body["type"] for _, body in pager.tried] == ["emergency"]
