"""A small inbox, and simulated votes whose truth is known."""

from dataclasses import replace

import numpy as np

from inbox_triage.arena.bradley_terry import fit
from inbox_triage.arena.records import Outcome
from inbox_triage.arena.style import contrast
from inbox_triage.arena.tally import LEFT, RIGHT, TIE, Result, Tally
from inbox_triage.arena.uncertainty import Uncertainty
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.records import Chart, ChartFact, Level
from inbox_triage.training import site
from inbox_triage.training.site_measures import bundled_anchors
from inbox_triage.urgency.case import Case

THANKS = Case("Thank you for the birthday card.")
ANKLE = Case("I twisted my ankle four days ago and it is still swollen.")
CHEST = Case("Crushing chest pain and I cannot breathe.", Chart(58, "male", (ChartFact("diabetes"),)))
INBOX = [THANKS, ANKLE, CHEST]


def clinician(name, tenant="default"):
    return Caller(tenant, name, frozenset({Role.CLINICIAN}), authenticated=True)


def shorten_tuning(monkeypatch):
    """Few anchors, and checks so plain that only lessons aimed at them can fail them."""
    monkeypatch.setattr(site, "bundled_anchors", lambda: [(CHEST, Level.EMERGENCY), *bundled_anchors()[::10]])
    monkeypatch.setattr(site, "bundled_checks", lambda: [(CHEST, Level.EMERGENCY), (THANKS, Level.NO_MEDICAL_NEED)])


def simulated_tally(seed, votes, models=8, voters=0, taste=0.0, skew=0.0, style=()):
    """The votes and the true strengths, in log-odds.

    Each voter's own strengths differ from the truth by `taste`. With `skew`, a few voters cast most of the votes.
    """
    random = np.random.default_rng(seed)
    truth = np.linspace(-0.8, 0.8, models)
    left = random.integers(models, size=votes)
    right = (left + random.integers(1, models, size=votes)) % models
    features = random.normal(size=(votes, len(style)))
    chance = 1 / (1 + np.exp(truth[right] - truth[left] - features @ np.array(style)))
    voter = np.full(votes, -1)
    if voters:
        activity = np.arange(1, voters + 1) ** -float(skew)
        voter = random.choice(voters, size=votes, p=activity / activity.sum())
        # Tastes move the chance itself, evenly both ways, so that the mean over voters is exactly the truth.
        liking = random.uniform(-taste, taste, size=(voters, models))
        chance = chance + (liking[voter, left] - liking[voter, right]) * np.minimum(chance, 1 - chance)
    tie, draw = 0.4 * np.minimum(chance, 1 - chance), random.random(votes)
    outcome = np.select([draw < chance - tie / 2, draw < chance + tie / 2], [LEFT, TIE], RIGHT)
    return Tally([f"model-{n}" for n in range(models)], left, right, outcome, voter, features), truth


def coverage(runs, *, hide_voters=False, **design):
    """How often the 95% intervals hold the true strength."""
    held = []
    for seed in range(runs):
        tally, truth = simulated_tally(seed, **design)
        if hide_voters:
            tally = replace(tally, voter=np.full_like(tally.voter, -1))
        fitted = fit(tally)
        uncertainty = Uncertainty(tally, fitted)
        held += [abs(fitted.parameters[n] - true) <= uncertainty.of(n).half_width for n, true in enumerate(truth)]
    return float(np.mean(held))


def votes_swayed_by_length(seed, votes, coefficient):
    """Four equal models, of which "wordy" writes at greater length, and voters who like length and nothing else."""
    random = np.random.default_rng(seed)
    words = {"wordy": 60, "a": 20, "b": 20, "c": 20}
    sides = [random.permutation(list(words))[:2].tolist() for _ in range(votes)]

    def answer(model):
        return "word " * random.integers(words[model] // 3, words[model] * 2) + "**now** " * random.integers(2)

    styles = [contrast(answer(left), answer(right)) for left, right in sides]
    length = np.array(styles)[:, 0]
    wins = random.random(votes) < 1 / (1 + np.exp(-coefficient * length / length.std()))
    return [
        Result(*names, Outcome.LEFT if won else Outcome.RIGHT, None, style)
        for names, won, style in zip(sides, wins, styles, strict=True)
    ]
