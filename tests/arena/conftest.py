import onnx
import pytest
from tests.language_model import language_model  # noqa: F401
from tests.postgres import postgres, store_settings  # noqa: F401

from inbox_triage.arena.arena import Arena
from inbox_triage.arena.ballot_box import BallotBox
from inbox_triage.arena.settings import ArenaSettings
from inbox_triage.arena.voters import Voters
from inbox_triage.store.database import Database
from inbox_triage.training.site_head import Adjustment
from inbox_triage.training.site_model import SiteModel
from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import ENCODER_FILE
from inbox_triage.urgency.scorer import Scorer
from inbox_triage.urgency.settings import ModelSettings


@pytest.fixture
def db(store_settings):  # noqa: F811
    database = Database(store_settings)
    yield database
    database.close()


@pytest.fixture
def box(db):
    return BallotBox(db, Voters(db))


@pytest.fixture
async def open_arena(db):
    scorer, arenas = Scorer.open(ModelSettings(workers=1)), []

    def opened(**settings):
        arenas.append(Arena(ArenaSettings(**settings), db, scorer))
        return arenas[-1]

    yield opened
    for each in (*arenas, scorer):
        await each.close()


@pytest.fixture(scope="session")
def contrary_model(tmp_path_factory):
    """The shipped model with its scale turned upside down."""
    tensors = onnx.load(ModelFolder().encoder / ENCODER_FILE).graph.initializer
    head = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in tensors if tensor.name.startswith("head.")}
    turn = Adjustment(-2 * head["head.weight"].ravel(), -2 * head["head.bias"].item())
    return SiteModel(ModelFolder()).copy_with(turn, tmp_path_factory.mktemp("contrary")).folder.path
