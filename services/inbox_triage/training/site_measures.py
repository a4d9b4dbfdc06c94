"""How a tuned model compares with the one that serves, on messages that neither was tuned on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from inbox_triage.arena.lessons import Lessons
from inbox_triage.arena.registry import Measure
from inbox_triage.evaluation.metrics import credit
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Level
from inbox_triage.training.site_model import SiteModel
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import read_labelled

Levelled = Sequence[tuple[Case, Level]]


def bundled_checks() -> Levelled:
    """Fictional, model-labelled messages that no model is trained on. They catch a gross loss, not a subtle one."""
    return read_levelled(Path(__file__).with_name("site_checks.csv"))


def bundled_anchors() -> Levelled:
    """A sample of the corpus, mostly emergencies, so that narrow lessons cannot drag the rest of medicine along."""
    return read_levelled(Path(__file__).with_name("site_anchors.csv"))


def read_levelled(path: Path) -> Levelled:
    levelled = [(example.case, example.level) for example in read_labelled(path).examples if example.level]
    if not levelled:
        raise InvalidInputError("NO_LABELS", "Checks need `text` and a `level` (1-6) or `score` (0-100).")
    return levelled


def measures(
    current: SiteModel, tuned: SiteModel, held_out: Lessons, checks: Mapping[str, Levelled]
) -> Iterator[Measure]:
    """False alarms stand beside recall, since calling everything an emergency has perfect recall."""

    def measure(name: str, cases: int, share: Callable[[SiteModel], float], may_not_fall: bool = False) -> Measure:
        return Measure(name, cases, share(current), share(tuned), may_not_fall)

    if pairs := list(held_out.pairs()):

        def accuracy(model: SiteModel) -> float:
            gaps = model.log_odds(pair.chosen for pair in pairs) - model.log_odds(pair.rejected for pair in pairs)
            return float(credit(gaps).mean())

        yield measure("Accuracy on held-out pairs", len(pairs), accuracy)
    for source, levelled in {"held-out overrides": held_out.overrides, **checks}.items():
        for name, emergency in (("Emergency recall", True), ("False alarms", False)):
            if cases := [case for case, level in levelled if level.is_emergency == emergency]:
                yield measure(f"{name} on {source}", len(cases), _called_emergencies(cases), may_not_fall=emergency)


def _called_emergencies(cases: Sequence[Case]) -> Callable[[SiteModel], float]:
    return lambda model: sum(level.is_emergency for level in model.levels(cases)) / len(cases)
