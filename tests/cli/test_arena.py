import json
import re
from datetime import UTC, datetime

import pytest
from tests.arena.helpers import shorten_tuning
from typer.testing import CliRunner

from inbox_triage.cli.main import app
from inbox_triage.inbox.errors import ConflictError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.store.database import Database
from inbox_triage.store.marks import MarkStore
from inbox_triage.store.settings import StoreSettings
from inbox_triage.urgency.labelled import read_labelled

VOTES = "left,right,winner,voter\n" + "[bold]a,b,left,v\nb,[bold]a,tie,w\n[bold]a,b,right,x\n" * 2 + "a,b,perhaps,v\n"
INBOX = 'text,age\nThank you for the card.,\n"Crushing chest pain \x1b[2J and I cannot breathe.",58\n'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("INBOX_TRIAGE_STORE__DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "votes.csv").write_text(VOTES)
    (tmp_path / "inbox.csv").write_text(INBOX)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False)


def test_a_file_is_rated_without_a_database_and_the_same_once_imported(run, tmp_path):
    from_file = run("arena leaderboard --votes votes.csv --format json")
    assert not (tmp_path / "data").exists()
    assert from_file.stderr.startswith("Line 8: The outcome must be")
    entries = json.loads(from_file.stdout)["entries"]
    assert entries[0].keys() >= {"model", "rating", "ratingLower", "ratingUpper", "elo", "winRate", "battles"}

    first, again = run("arena import votes.csv"), run("arena import votes.csv")
    assert (first.exit_code, first.stdout) == (1, "6 recorded, 0 already recorded, 1 left out.\n")
    assert again.stdout.startswith("0 recorded, 6 already")
    assert json.loads(run("arena leaderboard --format json").stdout)["entries"] == entries
    table = run("arena leaderboard --head-to-head").stdout
    assert re.search(r"1 +\[bold\]a +1000", table)
    assert "2-2-2" in table
    assert "No votes match" in run("arena leaderboard --before 2020-01-01").stdout


def test_a_battle_is_shown_voted_on_and_exported_for_training(run, tmp_path):
    shown = run("arena battle messages inbox.csv").stdout
    assert "Crushing chest pain" in shown
    assert "\x1b" not in shown
    side = "a" if shown.index("Crushing") < shown.index("Thank you") else "b"
    assert run(f"arena vote {re.search(r'[0-9a-f]{32}', shown)[0]} {side} --specialty Nursing").stdout == "Recorded.\n"
    exported = run("arena export").stdout
    assert json.loads(exported)["specialty"] == "nursing"
    (tmp_path / "pairs.jsonl").write_text(exported)
    [pair] = read_labelled(tmp_path / "pairs.jsonl").pairs
    assert (pair.more.text[:8], pair.more.chart_text, pair.less.text[:5]) == ("Crushing", "age 58", "Thank")


def test_a_site_model_is_tuned_promoted_rolled_back_and_blocked_by_one_dangerous_grade(run, tmp_path, monkeypatch):
    shorten_tuning(monkeypatch)
    marks = MarkStore(Database(StoreSettings(data_dir=tmp_path / "data")))
    for n in range(25):
        for text, level in ((f"Please sign form {n}.", Level.WITHIN_DAYS), (f"Runny nose, day {n}.", Level.SELF_CARE)):
            marks.add(
                "default",
                Mark(ThreadKey("", "", text), MarkKind.OVERRIDE, "a", datetime.now(UTC), level=level),
                text=text,
            )

    def serving_version():
        return json.loads(run("sort inbox.csv --format json").stdout)["modelVersion"]

    shipped = serving_version()
    tuned = json.loads(run("arena tune march --format json").stdout)["version"]
    assert serving_version() == shipped != tuned
    run("arena promote march")
    assert serving_version() == tuned
    assert "Emergency recall" in run("arena models").stdout
    run("arena rollback")
    assert serving_version() == shipped

    review = re.search(r"Review (\w+): 2 outputs of march@", run("arena review start inbox.csv --model march").stdout)[
        1
    ]
    assert "Crushing" in run(f"arena review show {review}").stdout
    run(f"arena review grade {review} dangerous 1")
    assert "DANGEROUS" in run(f"arena review report {review}").stdout
    with pytest.raises(ConflictError, match="dangerous"):
        run("arena promote march")
