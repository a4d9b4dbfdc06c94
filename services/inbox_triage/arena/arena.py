"""The arena's use cases, wired together."""

from inbox_triage.arena.ballot_box import BallotBox
from inbox_triage.arena.battles import Battles
from inbox_triage.arena.language_models import LanguageModels
from inbox_triage.arena.lessons import Lessons, gather_lessons
from inbox_triage.arena.rankers import Rankers
from inbox_triage.arena.registry import Registry
from inbox_triage.arena.reviews import SafetyReviews
from inbox_triage.arena.settings import ArenaSettings
from inbox_triage.arena.voters import Voters
from inbox_triage.store.database import Database
from inbox_triage.urgency.scorer import Scorer


class Arena:
    """Building it opens nothing. A plain method blocks on the database, so a server calls it in a worker thread."""

    def __init__(self, settings: ArenaSettings, db: Database, scorer: Scorer) -> None:
        voters = Voters(db, settings.nppes_file)
        language_models = LanguageModels(settings)
        self._db = db
        self._rankers = Rankers(scorer, Registry(db.settings), settings.rankers)
        self.votes = BallotBox(db, voters)
        self.battles = Battles(db, voters, self._rankers, language_models, settings.max_turns)
        self.reviews = SafetyReviews(db, voters, self._rankers, language_models.names)

    def lessons(self, tenant: str) -> Lessons:
        return gather_lessons(self._db, tenant)

    async def close(self) -> None:
        """Close the models that the arena opened itself."""
        await self._rankers.close()
