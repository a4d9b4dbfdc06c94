"""Local copies of MedQA, MedMCQA and PubMedQA, in the columns that the harness's own tasks read."""

import re
from pathlib import Path
from typing import Any

import msgspec

from inbox_triage.inbox.documents import decode_text, read_file
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.tables import read_rows

Questions = list[dict[str, Any]]
_LETTERS = ("A", "B", "C", "D")
_COLUMNS = ("question", "options", "answer_idx")


def read_exams(folder: Path) -> dict[str, Questions]:
    """By the harness's task names; an exam with no file is left out."""
    exams: dict[str, Questions] = {}
    if file := _find(folder, r"(?<!pub)medqa.*\.jsonl$"):
        exams["medqa_4options"] = [
            {"sent1": question, "label": key} | {f"ending{n}": option for n, option in enumerate(options)}
            for question, options, key in _multiple_choice(file)
        ]
    if file := _find(folder, r"medmcqa.*\.jsonl$"):
        exams["medmcqa"] = [
            {"question": question, "cop": key} | dict(zip(("opa", "opb", "opc", "opd"), options, strict=True))
            for question, options, key in _multiple_choice(file)
        ]
    if (file := _find(folder, r"pqal.*\.json$")) and (keys := _find(folder, r"test_ground_truth.*\.json$")):
        exams["pubmedqa"] = _pubmedqa(file, keys)
    if not any(exams.values()):
        names = "*medqa*.jsonl, *medmcqa*.jsonl, or *pqal*.json with *test_ground_truth*.json"
        raise InvalidInputError("NO_EXAMS", f"{folder} is not a folder with questions in {names}.")
    return {task: questions for task, questions in exams.items() if questions}


def _find(folder: Path, pattern: str) -> Path | None:
    found = [file for file in folder.glob("*") if re.search(pattern, file.name.lower())]
    if len(found) > 1:
        names = " and ".join(sorted(file.name for file in found))
        raise InvalidInputError("SEVERAL_EXAM_FILES", f"{names} are of the same exam; keep one in the folder.")
    return found[0] if found else None


def _multiple_choice(file: Path) -> list[tuple[str, list[str], int]]:
    """A question whose key is null cannot be marked, and is left out."""
    questions = []
    for row in read_rows(read_file(file), _COLUMNS):
        question, options, key = map(row.values.get, _COLUMNS)
        if (
            row.error
            or not question
            or not isinstance(options, dict)
            or tuple(sorted(options)) != _LETTERS
            or key not in (*_LETTERS, None)
        ):
            problem = "needs `question`, `options` A to D, and one of those letters as `answer_idx`"
            raise InvalidInputError("BAD_ROW", f"{file.name}: line {row.line} {problem}.")
        if key:
            questions.append((str(question), [str(options[x]) for x in _LETTERS], _LETTERS.index(key)))
    return questions


def _pubmedqa(file: Path, keys: Path) -> Questions:
    """Only the test questions, and never LONG_ANSWER, which gives the answer away."""
    try:
        articles = msgspec.json.decode(decode_text(read_file(file)), type=dict[str, dict[str, Any]])
        return [
            {"QUESTION": articles[number]["QUESTION"], "CONTEXTS": articles[number]["CONTEXTS"], "final_decision": key}
            for number, key in msgspec.json.decode(decode_text(read_file(keys)), type=dict[str, str]).items()
        ]
    except (msgspec.DecodeError, KeyError):
        problem = f"{file.name} must give QUESTION and CONTEXTS for each id in {keys.name}."
        raise InvalidInputError("BAD_ROW", problem) from None
