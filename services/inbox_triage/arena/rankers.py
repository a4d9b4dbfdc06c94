"""The urgency models that can meet in a battle or face a review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from inbox_triage.arena.registry import SHIPPED, Registry
from inbox_triage.inbox.errors import InvalidInputError, NotFoundError, TooLargeError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import BUNDLED_MODEL
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer
from inbox_triage.urgency.settings import ModelSettings

_NEWEST_SITE_MODELS = 2


@dataclass(frozen=True, slots=True)
class Ranker:
    name: str
    scorer: Scorer

    @property
    def title(self) -> str:
        """Its name on the leaderboard. New weights under an old name start a new record."""
        return f"{self.name}@{self.scorer.model.version[:6]}"

    async def scores(self, tenant: str, cases: Sequence[Case]) -> list[float]:
        return (await self.scorer.score(cases, Job(tenant, background=True))).values


class Rankers:
    """Models other than the one that serves are opened on first use, with one thread each."""

    def __init__(self, serving: Scorer, registry: Registry, configured: Mapping[str, Path]) -> None:
        self._serving = serving
        self._registry = registry
        self._configured = configured
        self._others: dict[Path, Scorer] = {}

    def contestants(self, tenant: str) -> list[Ranker]:
        """The serving, shipped and configured models, and the site's newest."""
        site = self._site_models(tenant)
        retired = list(site)[:-_NEWEST_SITE_MODELS]
        by_version: dict[str, Ranker] = {}
        for name, folder in self._folders(tenant).items():
            if name not in retired or folder == self._serving.model.path:
                ranker = self._open(name, folder)
                by_version.setdefault(ranker.scorer.model.version, ranker)
        return list(by_version.values())

    def named(self, tenant: str, name: str) -> Ranker:
        """An empty name is the model that serves."""
        for known, folder in self._folders(tenant).items():
            if known == name or (not name and folder == self._serving.model.path):
                return self._open(known, folder)
        raise NotFoundError("UNKNOWN_MODEL", "No urgency model or language model has this name.")

    async def close(self) -> None:
        for scorer in self._others.values():
            await scorer.close()

    def _site_models(self, tenant: str) -> dict[str, Path]:
        reports = self._registry.reports()
        return {report.name: self._registry.folder(report.name) for report in reports if report.tenant == tenant}

    def _folders(self, tenant: str) -> dict[str, Path]:
        folders = {**self._configured, **self._site_models(tenant), SHIPPED: BUNDLED_MODEL}
        serving = self._serving.model.path
        return folders if serving in folders.values() else folders | {"serving": serving}

    def _open(self, name: str, folder: Path) -> Ranker:
        if folder == self._serving.model.path:
            return Ranker(name, self._serving)
        if folder not in self._others:
            self._others[folder] = Scorer.open(ModelSettings(folder=folder, workers=1, cache_entries=1))
        return Ranker(name, self._others[folder])


def distinct_cases(cases: Sequence[Case], fewest: int, most: int) -> list[Case]:
    """The messages that a model can read in full, each once, in their order."""
    if len(cases) > most:
        raise TooLargeError("TOO_MANY_MESSAGES", f"Send at most {most:,} messages.")
    distinct = list(dict.fromkeys(case for case in cases if case.text.strip() and not case.too_long))
    if len(distinct) < fewest:
        raise InvalidInputError("TOO_FEW_MESSAGES", f"Too few different, readable messages: give at least {fewest}.")
    return distinct
