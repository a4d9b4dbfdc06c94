"""Inboxes of 30, five a level, with a scoring model and a judge of known pair accuracy."""

from collections import defaultdict
from statistics import NormalDist

import numpy as np
from tests.urgency.pair.helpers import BradleyTerry, SimulatedModel, numbered

from inbox_triage.evaluation.metrics import t_ndcg
from inbox_triage.inbox.records import Level
from inbox_triage.triage.order import band, win_rates
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.pair.tournament import PairComparator
from inbox_triage.urgency.runtime import Job

GAINS = np.repeat(np.arange(6.0), 5)
GAPS = GAINS[:, None] - GAINS
JUDGE_ACCURACY = 0.88
WAYS = {
    "scoring model": None,
    "cascade": PairSettings(),
    "full": PairSettings(tournament="full"),
}


def noise_for(accuracy):
    """The spread of the error in a gap, in levels, that gets this share of the pairs of different level right."""
    gaps, counts = np.unique(GAPS[GAPS > 0], return_counts=True)
    spreads = np.linspace(0.2, 5, 481)
    right = [np.average([NormalDist(0, spread).cdf(gap) for gap in gaps], weights=counts) for spread in spreads]
    return np.interp(-accuracy, -np.array(right), spreads)


def judge_log_odds(errors, noise, chance):
    """Errors "by message" misread a message alike in all its pairs, and those "by pair" anew in each.

    Errors "at random" turn over any verdict, however plain the pair.
    """
    if errors == "at random":
        turned = np.where(chance.random((30, 30)) < JUDGE_ACCURACY, 1, -1)
        verdicts = np.triu(np.sign(GAPS + chance.normal(0, 0.01, (30, 30))) * turned, 1)
        return (verdicts - verdicts.T) * np.log(JUDGE_ACCURACY / (1 - JUDGE_ACCURACY))
    slips = chance.normal(0, noise / 2**0.5, (30, 30) if errors == "by pair" else (30, 1))
    return 1.7 * (GAPS + slips - slips.T) / noise  # The logistic curve's match to the normal one.


async def simulate(inboxes, errors, scoring_accuracy):
    """Both models are calibrated and err independently, which is the hardest case for a cascade."""
    chance, found = np.random.default_rng(0), defaultdict(list)
    scoring_noise, judge_noise = noise_for(scoring_accuracy) / 2**0.5, noise_for(JUDGE_ACCURACY)
    for _ in range(inboxes):
        seen = GAINS + chance.normal(0, scoring_noise, 30)
        scores = (53 + 18 * (seen - 2.5) * GAINS.var() / (GAINS.var() + scoring_noise**2)).clip(0, 100)
        judged = judge_log_odds(errors, judge_noise, chance)
        found["scoring accuracy"].append((scores[:, None] > scores)[GAPS > 0].mean())
        found["judge accuracy"].append((judged > 0)[GAPS > 0].mean())
        bands = np.array([band(Level.of_score(score), needs_review=False, overdue=False) for score in scores])
        for name, settings in WAYS.items():
            model = SimulatedModel(lambda a, b, judged=judged: [judged[b, a], 0])
            judge = Judge(model, ContentCache(1000))
            comparator = PairComparator(judge, BradleyTerry(), settings) if settings else BradleyTerry()
            rates = win_rates((await comparator.compare(numbered(30), list(scores), Job())).matrix)
            found[name, "prompts"].append(len(model.prompts))
            found[name, "as sorted"].append(t_ndcg(GAINS[np.argsort(-bands - rates)], 10))
            found[name, "win rate only"].append(t_ndcg(GAINS[np.argsort(-rates)], 10))
    return {name: np.mean(values) for name, values in found.items()}
