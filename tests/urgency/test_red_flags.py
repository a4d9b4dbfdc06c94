import pytest

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.red_flags import find_red_flags


def flags(text, *facts, age=None):
    return find_red_flags(Case(text, Chart(age, facts=tuple(map(ChartFact, facts)))))


HITS = [
    ("heart_attack", "Pressure in my chest and I'm sweating", ()),
    ("chest_pain", "The chest pain is not going away", ()),
    ("chest_pain_breathless", "Tengo dolor de pecho y falta de aire", ()),
    ("stroke", "Tiene la BOCA torcida", ()),
    ("stroke", "He had a stroke in 2019 and now his speech is slurred again", ()),
    ("one_sided_weakness", "I can\u2019t move my left side", ()),
    ("unresponsive", "She is not breathing", ()),
    ("cannot_breathe", "No fever, can't breathe or swallow", ()),
    ("cannot_breathe", "I don't know why but I cannot breathe", ()),
    ("unresponsive", "he is unconcious", ()),
    ("gut_bleeding", "vommiting blud", ()),
    ("anaphylaxis", "my throat is closing", ()),
    ("suicide_plan", "Me quiero matar", ()),
    ("suicidal_thoughts", "I keep thinking about suicide", ()),
    ("overdose", "She took 30 of her pills", ()),
    ("gut_bleeding", "No pain, vomiting blood since noon", ()),
    ("gut_bleeding", "> I am vomiting blood\n\nDid you see this?", ()),
    ("coughing_blood", "I am coughing up blood", ()),
    ("heavy_bleeding", "The cut won't stop bleeding", ()),
    ("thunderclap_headache", "This is the worst headache of my life", ()),
    ("meningitis", "Stiff neck and a temp of 102.5", ()),
    ("seizure", "He is having a seizure", ()),
    ("vision_loss", "A curtain came over my eye", ()),
    ("cauda_equina", "My back hurts and I am numb around the groin", ()),
    ("testicular_torsion", "Sudden severe testicle pain", ()),
    ("newborn_fever", "My 3 week old has a fever", ()),
    ("fever_low_defences", "Tengo fiebre", ("on chemotherapy",)),
    ("head_blow_on_thinner", "I bumped my head, feel fine", ("WARFARIN 5 mg",)),
    ("black_stool_on_thinner", "My stool is black", ("apixaban",)),
    ("pre_eclampsia", "I have a terrible headache", ("delivered 3 weeks ago",)),
    ("maternal_warning", "I passed out", ("pregnant, 30 weeks",)),
    ("pregnancy_warning", "The baby has not moved today", ("pregnant, 36 weeks",)),
    ("no_insulin", "I ran out of insulin", ("type 1 diabetes",)),
    ("ketoacidosis", "Sugar 420 with large ketones", ()),
    ("low_sugar", "His sugar is 38", ()),
    ("low_oxygen", "Oxygen reads 82", ()),
]


@pytest.mark.parametrize(("rule", "text", "facts"), HITS)
def test_a_rule_fires_and_quotes_the_patients_words(rule, text, facts):
    (flag,) = [flag for flag in flags(text, *facts) if flag.rule == rule]
    assert flag.quote
    assert flag.quote in text


def test_every_rule_has_an_example():
    rules = load_rules("inbox_triage.urgency.rules", "red_flags.yaml")["rules"]
    assert {rule["id"] for rule in rules} == {rule for rule, _, _ in HITS}


@pytest.mark.parametrize(
    "text",
    [
        "I am not vomiting blood.",
        "Denies fever, suicidal thoughts, cough.",
        "No headache, slurred speech or weakness.",
        "My face is not drooping.",
        "No estoy vomitando sangre.",
        "I overdosed ten years ago.",
        "What should I do if I ever get the worst headache of my life?",
        "See you Monday.\n> If you are vomiting blood or can't breathe, call 911.",
        "I can't breathe through my nose.",
        "I bumped my head on a shelf.",
    ],
)
def test_denied_past_imagined_and_boilerplate_words_do_not_fire(text):
    assert flags(text) == ()


def test_a_footers_words_count_when_the_patient_makes_them_their_own():
    assert flags("If you think I should call 911 tell me, I am vomiting blood")


def test_the_chart_decides_a_fever():
    assert flags("Temp is 100.6", age=0.1)[0].because == "newborn 5 weeks old"
    assert flags("Temp is 100.6", age=30) == ()
    assert flags("Temp is 100.6", "history of chemotherapy", age=30) == ()


@pytest.mark.parametrize("unit", ["a ", "no fever, ", "face ", "if you ", "sugar is ", " "])
def test_repetitive_text_does_not_make_the_patterns_backtrack_for_ever(unit):
    assert flags(unit * 5_000) == ()
