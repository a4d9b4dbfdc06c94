from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.training.augment import Augmenter
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import read_labelled


def test_a_retold_message_keeps_who_is_ill_and_its_deciding_words(tmp_path, monkeypatch):
    monkeypatch.setattr("inbox_triage.training.augment.TYPO_SHARE", 0)
    cats, dogs = "Our cat is on the mat all day. " * 15, "The dog ran off to the park. " * 15
    (tmp_path / "labels.csv").write_text(
        f"text,level,deciding\nMy son is 4. {cats}His lips are blue. He is limp.,1,lips are blue; limp\n"
        f"I am 30. {dogs}My toe is sore.,5,toe is sore\n"
    )
    examples = read_labelled(tmp_path / "labels.csv").examples
    augmenter = Augmenter(examples, seed=0)
    texts = [augmenter.vary(examples[0]).text for _ in range(50)]
    assert all(part in text for text in texts for part in ("My son is 4.", "His lips are blue.", "He is limp."))
    assert any("dog" in text for text in texts)
    assert not any("toe" in text or "I am 30" in text for text in texts)


def test_a_twin_differs_in_its_words_alone_and_keeps_numbers_and_denials():
    case = Case("Temperature 39.5 since yesterday, not drinking, no rash.", Chart(facts=(ChartFact("asthma"),)))
    augmenter = Augmenter([], seed=0)
    twins = [augmenter.twin(case) for _ in range(50)]
    assert len(set(twins)) > 30
    assert all(twin.chart == case.chart for twin in twins)
    assert all(part in twin.text for twin in twins for part in ("39.5", " not ", " no "))
