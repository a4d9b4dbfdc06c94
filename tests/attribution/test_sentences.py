from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox_triage.attribution.sentences import LONGEST_SENTENCE, sentence_spans


def split(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["😀 Dr. Lee gave me 2.5 mg.", "My temp is 101.5."],
        ["it hurts!!", "is that ok??", "thanks"],
        [],
    ],
)
def test_splits_as_patients_write(sentences):
    assert split(" ".join(sentences)) == sentences


def test_a_line_break_or_a_missing_space_ends_a_sentence():
    assert split("refill please\r\nYesterday I fell.Then it swelled") == [
        "refill please",
        "Yesterday I fell.",
        "Then it swelled",
    ]


def test_text_without_punctuation_is_cut_between_words():
    text = "my knee has been sore for a week and i cant sleep " * 30
    pieces = split(text)
    assert " ".join(pieces) == text.strip()
    assert max(map(len, pieces)) <= LONGEST_SENTENCE


LETTERS = st.text("aZ9 .!?:,'\t\0\u2028。痛\u0301", max_size=30)
BREAKS = st.sampled_from([". ", "\n\n", '"', "?! ", "é😀", "x" * 300, "\r", "(a. B)"])


@given(st.lists(LETTERS | BREAKS))
def test_every_letter_is_in_exactly_one_sentence(pieces):
    text = "".join(pieces)
    spans = sentence_spans(text)
    assert all(a.start < a.end <= b.start for a, b in pairwise(spans))
    assert [*filter(str.isalnum, "".join(split(text)))] == [*filter(str.isalnum, text)]
