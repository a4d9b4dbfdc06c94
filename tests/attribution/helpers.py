"""A runtime whose scores are known, so that the right explanation is known too."""

from datetime import timedelta

import numpy as np
from tests.helpers import AS_OF

from inbox_triage.attribution.explainer import Explainer
from inbox_triage.attribution.settings import AttributionSettings
from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.records import Intake, Message
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.comparator import ScoringComparator
from inbox_triage.urgency.model import Calibration, Manifest, ModelFolder
from inbox_triage.urgency.reading import Reader
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer

POINTS = {"swollen": 24, "warfarin": 12, "itchy": 4, "Thanks": -6}
FILLER = "We were away last week. The weather was good. My sister drove us home. The dog was glad."


class WordRuntime:
    def __init__(self):
        self.read, self.jobs, self.down = [], [], False

    async def encode(self, cases, job):
        if self.down:
            raise UnavailableError("NO_MODEL", "Down.")
        self.read += cases
        self.jobs.append(job)
        return [20.0 + sum(n for word, n in POINTS.items() if word in case.text + case.chart_text) for case in cases]

    async def compare(self, scores):
        return 1 / (1 + np.exp((scores - scores[:, None]) / 12))


class Clinic:
    def __init__(self, comparator=None, **settings):
        self.runtime, model = WordRuntime(), ModelFolder()
        vars(model).update(manifest=Manifest("words", {}, calibration=Calibration()), digest="words")
        self.scorer = Scorer(model, [self.runtime], ContentCache(1000))
        comparator = comparator or ScoringComparator(self.scorer)
        self.triage = Triage(Reader(ContentCache(100)), self.scorer, comparator)
        self.explainer = Explainer(self.scorer, comparator, AttributionSettings(**settings))

    async def items(self, *messages):
        inbox = await self.triage.sort(Intake(list(messages)), AS_OF, Job())
        self.runtime.read.clear()
        self.runtime.jobs.clear()
        return inbox.items

    async def explain(self, *messages):
        (item,) = await self.items(*messages)
        return await self.explainer.explain(item, "default")


def message(text, id="m", hours=0, **fields):
    return Message(id, text, AS_OF - timedelta(hours=hours), **fields)
