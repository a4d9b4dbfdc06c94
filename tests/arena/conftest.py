import pytest

from inbox_triage.arena.ballot_box import BallotBox
from inbox_triage.arena.voters import Voters
from inbox_triage.store.database import Database
from tests.language_model import language_model  # noqa: F401
from tests.postgres import postgres, store_settings  # noqa: F401


@pytest.fixture
def db(store_settings):  # noqa: F811
    database = Database(store_settings)
    yield database
    database.close()


@pytest.fixture
def box(db):
    return BallotBox(db, Voters(db))
