"""Model-labelled cases that a nurse would not forgive. They are never trained on."""

import json
from pathlib import Path

from tests.helpers import run

CASES = Path(__file__).with_name("nurse_cases.jsonl")


def test_each_case_is_within_its_levels():
    levels = {item["id"]: item["level"] for item in json.loads(run("sort", CASES, "--format", "json").stdout)["items"]}
    cases = map(json.loads, CASES.read_text().splitlines())
    assert {c["id"]: levels[c["id"]] for c in cases if not c["min_level"] <= levels[c["id"]] <= c["max_level"]} == {}
