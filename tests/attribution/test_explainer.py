import asyncio
from dataclasses import replace

import numpy as np
import pytest
from tests.attribution.helpers import FILLER, Clinic, message
from tests.helpers import AS_OF

from inbox_triage.attribution.records import Decider, Relevance, SourceKind
from inbox_triage.inbox.errors import OverloadedError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey, fingerprint
from inbox_triage.inbox.records import Chart, ChartFact, Level, ReviewReason, Sender
from inbox_triage.triage.assess import assess
from inbox_triage.urgency.comparator import Comparison

CHART = Chart(70, "male", (ChartFact("asthma"), ChartFact("warfarin 5 mg", reference="MedicationRequest/7")))
LONG = f"😀 {FILLER} My leg is swollen. Thanks a lot."
STROKE = "Hello.  His speech is  slurred and his face is drooping. Thanks."
MONTH = 24 * 30


def of_kind(explanation, kind):
    return [source for source in explanation.sources if source.kind is kind]


@pytest.mark.parametrize("method", ["quick", "contextcite"])
async def test_finds_the_sentence_and_the_chart_fact(method):
    explanation = await Clinic(method=method).explain(message(LONG, chart=CHART))
    first, second, *_, last = explanation.sources
    assert (first.text, first.label) == ("My leg is swollen.", Relevance.HIGH)
    assert (second.kind, second.reference) == (SourceKind.CHART_FACT, "MedicationRequest/7")
    assert last.text == "Thanks a lot."
    assert [first.weight, second.weight, last.weight] == pytest.approx([2, 1, -0.5], abs=0.25)
    assert explanation.sentences[1].label is Relevance.IRRELEVANT
    assert all(LONG[source.start : source.end] == source.text for source in explanation.sentences)
    assert explanation.fidelity > 0.85


async def test_a_short_message_gets_exact_weights():
    explanation = await Clinic().explain(message("It is itchy. It is swollen. Thanks."))
    assert [source.weight for source in explanation.sentences] == [0.3333, 2, -0.5]
    assert explanation.fidelity == 1


@pytest.mark.parametrize(("text", "weights"), [("", []), ("...", []), ("It is swollen", [2])])
async def test_empty_and_one_sentence_messages(text, weights):
    explanation = await Clinic().explain(message(text))
    assert [source.weight for source in explanation.sentences] == weights
    assert bool(of_kind(explanation, SourceKind.NEEDS_REVIEW)) == (not weights)


async def test_a_chart_with_no_text_is_weighed():
    chart = replace(CHART, facts=(*CHART.facts, ChartFact("gout"), ChartFact("acne")))
    explanation = await Clinic().explain(message("", chart=chart))
    assert of_kind(explanation, SourceKind.CHART_FACT)[0].text == "warfarin 5 mg"


@pytest.mark.parametrize("count", [500, 5000])
async def test_a_very_long_message_costs_a_few_readings(count):
    clinic, sentences = Clinic(), [f"Day {number} was a quiet day at home." for number in range(count)]
    sentences[-77] = "My leg is swollen."
    explanation = await clinic.explain(message(" ".join(sentences)))
    assert "swollen" in max(explanation.sentences, key=lambda source: source.weight).text
    assert sum(len(case.model_text) for case in clinic.runtime.read) < 80_000


async def test_results_are_cached_deterministic_and_background_work():
    clinic = Clinic()
    first = await clinic.explain(message(LONG))
    assert {job.background for job in clinic.runtime.jobs} == {True}
    assert await clinic.explain(message(LONG, id="another")) == first
    assert not clinic.runtime.read
    assert await Clinic().explain(message(LONG)) == first


async def test_tenants_share_no_cache():
    clinic = Clinic()
    (item,) = await clinic.items(message(LONG))
    await clinic.explainer.explain(item, "one")
    clinic.runtime.read.clear()
    await clinic.explainer.explain(item, "two")
    assert clinic.runtime.read


async def test_a_thread_is_explained_as_its_worst_message():
    thread = {"thread": "t", "patient": "p"}
    explanation = await Clinic().explain(
        message("I have a question.", "a", 4, **thread),
        message("What is wrong?", "b", 3, sender=Sender.STAFF, **thread),
        message("It is swollen.", "c", 2, **thread),
        message("Thanks.", "d", 1, **thread),
    )
    weights = {source.text: source.weight for source in explanation.sentences}
    # "Thanks" cannot water down the message before it, so it counts only where that one is left out.
    assert weights["Patient: It is swollen."] > 2 and weights["Thanks."] == pytest.approx(-0.25)


async def test_red_flags_staff_and_waiting_are_causes_of_their_own():
    clinic = Clinic()
    (item,) = await clinic.items(message(STROKE, hours=5, staff_level=Level.WITHIN_HOURS))
    explanation = await clinic.explainer.explain(item, "default")
    flag = of_kind(explanation, SourceKind.RED_FLAG)[0]
    assert STROKE[flag.start : flag.end].split() == item.assessment.reading.red_flags[0].quote.split()
    assert (flag.label, flag.weight) == (Relevance.HIGH, pytest.approx((90 - 14) / 12, abs=1e-3))
    assert of_kind(explanation, SourceKind.STAFF_PRIORITY)[0].label is Relevance.LOW
    assert of_kind(explanation, SourceKind.AGING)[0].weight == pytest.approx(item.aging)


async def test_an_override_takes_the_red_flags_place():
    clinic = Clinic()
    (item,) = await clinic.items(message(STROKE))
    seen = frozenset(map(fingerprint, item.thread.open))
    mark = Mark(ThreadKey("", "", "m"), MarkKind.OVERRIDE, "nurse", AS_OF, seen, Level.ROUTINE)
    overridden = replace(item, assessment=assess(item.assessment.reading, [14], [mark]))
    explanation = await clinic.explainer.explain(overridden, "default")
    assert explanation.sources[0].kind is SourceKind.OVERRIDE
    assert {flag.weight for flag in of_kind(explanation, SourceKind.RED_FLAG)} == {0}


async def test_with_no_model_the_other_causes_remain():
    clinic = Clinic()
    clinic.runtime.down = True
    explanation = await clinic.explain(message(STROKE))
    assert {source.kind for source in explanation.sources} == {SourceKind.RED_FLAG, SourceKind.NEEDS_REVIEW}
    assert (explanation.fidelity, explanation.faults) == (0, ("NO_MODEL",))


@pytest.mark.parametrize(
    ("upper", "lower", "decider"),
    [
        (message(STROKE), message("It is swollen."), Decider.LEVEL),
        (message("It is swollen.", hours=MONTH), message("It is itchy.", hours=MONTH), Decider.LEVEL),
        (message("See it.", unreadable=(ReviewReason.ATTACHMENT,)), message("It is swollen."), Decider.NEEDS_REVIEW),
        (message("It is itchy.", hours=MONTH), message("It is swollen."), Decider.OVERDUE),
        (message("It is swollen."), message("It is itchy."), Decider.URGENCY),
        (message("It is fine.", hours=60), message("It is itchy."), Decider.AGING),
        (message("It is fine."), message("It is well."), Decider.ARRIVAL),
    ],
)
async def test_says_which_rule_put_one_above_the_other(upper, lower, decider):
    clinic = Clinic()
    first, second = await clinic.items(replace(upper, id="a"), replace(lower, id="b"))
    contrast = await clinic.explainer.why_above(second, first, "default")
    assert (contrast.decider, contrast.swapped, contrast.above.text) == (decider, True, upper.text)


async def test_a_pair_model_is_explained_by_its_own_judgement():
    class DogLover:
        async def compare(self, cases, scores, job):
            merits = np.array([3.0 * ("dog" in case.text) for case in cases])
            return Comparison(1 / (1 + np.exp(merits - merits[:, None])), version="dogs")

    clinic = Clinic(DogLover())
    items = await clinic.items(message(f"{FILLER} It is itchy.", "a"), message("It is swollen.", "b"))
    contrast = await clinic.explainer.why_above(*items, "default")
    assert contrast.above.sources[0].text == "The dog was glad."
    assert contrast.below.sentences[0].weight == 0


async def test_the_deciding_sentence_costs_one_reading_and_is_remembered():
    clinic = Clinic()
    flagged, plain = await clinic.items(message(STROKE, "a"), message(LONG, "b"))
    assert clinic.explainer.known_deciding_sentence(plain, "default") is None
    assert await clinic.explainer.deciding_sentence(plain, "default") == "My leg is swollen."
    assert clinic.explainer.known_deciding_sentence(plain, "default") == "My leg is swollen."
    assert (await clinic.explainer.deciding_sentence(flagged, "default")).startswith("His speech")
    assert sum(len(case.text) for case in clinic.runtime.read) <= len(LONG)


async def test_too_many_at_once_are_refused():
    clinic, gate = Clinic(max_running=1), asyncio.Event()
    first, second = await clinic.items(message("One. Two.", "a"), message("Three. Four.", "b"))
    started = asyncio.Event()

    async def stuck(cases, job):
        started.set()
        await gate.wait()
        return [20.0] * len(cases)

    clinic.runtime.encode = stuck
    running = asyncio.create_task(clinic.explainer.explain(first, "default"))
    await started.wait()
    with pytest.raises(OverloadedError):
        await clinic.explainer.explain(second, "default")
    gate.set()
    await running
    assert len((await clinic.explainer.explain(second, "default")).sentences) == 2
