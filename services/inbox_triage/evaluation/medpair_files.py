"""MedPAIR's two files: cases with the sentences that people found relevant, and a model's answers before and after."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from inbox_triage.attribution.concordance import Judged
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.sentences import Span
from inbox_triage.inbox.documents import read_file
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.tables import Row, read_rows
from inbox_triage.urgency.case import Case

_CASE_KEYS = ("sentences", "relevant_sentence_numbers")
_ANSWER_COLUMNS = ("round_1_letter", "round_2_letter", "ground_truth")
_LETTER = re.compile(r"(?:<answer>)?\s*(?:option\s*)?[(\[]?([a-j])[)\].]?\s*(?:</answer>)?", re.IGNORECASE)
_MOST_SENTENCES = 600


@dataclass(frozen=True)
class MedpairCase:
    sentences: Annotated[list[str], msgspec.Meta(min_length=1, max_length=_MOST_SENTENCES)]
    relevant_sentence_numbers: list[int]
    question_options: str = ""
    answer: str = ""

    @property
    def judged(self) -> Judged:
        return Judged([*map(len, self.sentences)], frozenset(number - 1 for number in self.relevant_sentence_numbers))

    @property
    def passage(self) -> Passage:
        """MedPAIR's own sentences, not ours."""
        spans, start = [], 0
        for sentence in self.sentences:
            spans.append(Span(start, start + len(sentence)))
            start += len(sentence) + 1
        return Passage(Case(" ".join(self.sentences)), tuple(spans))


class Answers(NamedTuple):
    """As written, in capitals: on the whole case, on the relevant sentences alone, and the key."""

    before: str
    after: str
    truth: str


def read_medpair(path: Path) -> tuple[list[MedpairCase], list[Answers]]:
    """One of the two is empty. A case in which people chose no sentence has no budget, and is left out."""
    data = read_file(path)
    for required in (_CASE_KEYS, _ANSWER_COLUMNS):
        try:
            rows = list(read_rows(data, required))
        except InvalidInputError as error:
            if error.reason != "MISSING_COLUMN":
                raise
            continue
        if flawed := next((row for row in rows if row.error), None):
            raise _flaw(flawed, flawed.error)
        cases = [case for case in map(_case, rows) if case.judged.chosen] if required is _CASE_KEYS else []
        answers = [*map(_answers, rows)] if required is _ANSWER_COLUMNS else []
        if not (cases or answers):
            raise InvalidInputError("EMPTY_INPUT", "The file has no labelled case.")
        return cases, answers
    wanted = f"{' and '.join(_CASE_KEYS)}, or the columns Round 1 Letter, Round 2 Letter and Ground Truth"
    raise InvalidInputError("MISSING_COLUMN", f"A MedPAIR file has the keys {wanted}.")


def letter(answer: str) -> str:
    """Of "b", "(B)" or "<answer>Option (B)</answer>". Empty for anything else, such as a refusal."""
    found = _LETTER.fullmatch(answer.strip())
    return found[1].upper() if found else ""


def _case(row: Row) -> MedpairCase:
    try:
        case = msgspec.convert(row.values, MedpairCase, strict=False)
    except msgspec.ValidationError as error:
        raise _flaw(row, f"{error}.") from None
    if not case.judged.chosen <= set(range(len(case.sentences))):
        raise _flaw(row, "A relevant sentence number is not one of the case's; they count from 1.")
    return case


def _answers(row: Row) -> Answers:
    answers = Answers(*(str(row.values[name]).strip().upper() for name in _ANSWER_COLUMNS))
    if not letter(answers.truth):
        raise _flaw(row, "The ground truth is not a letter from A to J.")
    return answers


def _flaw(row: Row, problem: str) -> InvalidInputError:
    return InvalidInputError("INVALID_ROW", f"Line {row.line}: {problem}")
