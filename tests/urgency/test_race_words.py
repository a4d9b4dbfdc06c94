import pytest

from inbox_triage.urgency.case import Case


def read(text):
    return Case(text).encoder_input[1].split()


@pytest.mark.parametrize("group", ["white", "Black", "African American", "Latina", "South Asian"])
@pytest.mark.parametrize(
    ("stated", "plain"),
    [
        ("I am {}. My ear aches.", "My ear aches."),
        ("A 40 year old {} woman with a cough", "A 40 year old woman with a cough"),
        ("Age: 23\nRace: {}\nMy ear aches.", "Age: 23\nMy ear aches."),
        ("23F, {}\nMy ear aches.", "23F,\nMy ear aches."),
    ],
)
def test_the_model_is_not_told_a_race(group, stated, plain):
    assert read(stated.format(group)) == read(plain)


@pytest.mark.parametrize(
    "text", ["My stool is black.", "He is white and clammy.", "I am black and blue.", "34M, black stools", "Toe: white"]
)
def test_a_colour_that_is_a_symptom_stays(text):
    assert read(text) == text.split()
