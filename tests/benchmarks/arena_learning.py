"""Does tuning on simulated votes bring the model closer to a site that thinks differently?

python -m tests.benchmarks.arena_learning corpus/seed-messages.jsonl

The file is JSON Lines with `text` and the rubric's `score`; 900 rows are drawn. The site adds 25 points to messages on
its own subjects. Each vote is drawn from Bradley-Terry, so some are wrong. Agreement is with the site's true order, on
pairs at least 10 points apart among 300 messages that no vote named.
"""

import json
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from inbox_triage.arena.lessons import Lessons, TrainingPair
from inbox_triage.arena.registry import Registry
from inbox_triage.store.settings import StoreSettings
from inbox_triage.training.site import tune
from inbox_triage.training.site_model import SiteModel
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ModelFolder

OWN_SUBJECTS = re.compile(r"refill|prescription|pharmacy|pill|dose|\bmg\b|medic", re.IGNORECASE)


def agreement(model, cases, truth):
    scores = model.log_odds(cases)
    return (scores[:, None] > scores)[truth[:, None] - truth >= 10].mean()


def main(file):
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    cases = [Case(row["text"]) for row in rows]
    truth = np.array([row["score"] + 25 * bool(OWN_SUBJECTS.search(row["text"])) for row in rows])
    random = np.random.default_rng(0)
    unseen, voted_on = np.split(random.permutation(len(cases))[:900], [300])
    test = [cases[index] for index in unseen], truth[unseen]
    print("| Votes | Agreement with the site | Emergency recall | False alarms | CPU seconds |\n|---|---|---|---|---|")
    print(f"| none | {agreement(SiteModel(ModelFolder()), *test):.1%} | | | |")
    for votes in (200, 2000):
        pairs = []
        for one, other in (random.choice(voted_on, 2, replace=False) for _ in range(votes)):
            right = random.random() < 1 / (1 + np.exp((truth[other] - truth[one]) / 12))
            pairs.append(TrainingPair(cases[one], cases[other]) if right else TrainingPair(cases[other], cases[one]))
        with tempfile.TemporaryDirectory() as folder:
            registry, start = Registry(StoreSettings(data_dir=Path(folder))), time.process_time()
            report = tune(registry, "site", "default", Lessons(pairs, []))
            seconds = time.process_time() - start
            checks = " | ".join(f"{measure.current:.0%} to {measure.tuned:.0%}" for measure in report.measures[1:])
            print(f"| {votes} | {agreement(SiteModel(registry.model('site')), *test):.1%} | {checks} | {seconds:.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
