import asyncio
import csv
import io
import json
import subprocess
import sys

import pytest
from tests.helpers import run

from inbox_triage.cli.options import SAMPLE_AS_OF, SAMPLE_INBOX


@pytest.fixture
def inbox(tmp_path):
    rows = 'id,text,handled\na,"=SUM(1) [bold]form[/] \x1b[2J",\nb,His speech is slurred.,\nc,Thanks,yes\n'
    (tmp_path / "inbox.csv").write_text(rows)
    return tmp_path / "inbox.csv"


def test_the_sample_puts_its_emergencies_first():
    table = run("sort", SAMPLE_INBOX, "--as-of", SAMPLE_AS_OF).stdout
    assert table.index("Emergency now") < table.index("Within hours") < table.index("Needs review")
    assert table.index("Needs review") < table.index("No medical need")


def test_the_table_shows_text_as_text(inbox):
    done = run("sort", inbox)
    assert "[bold]form[/]" in done.stdout
    assert "\x1b" not in done.stdout
    assert "Not listed: 1 handled." in done.stderr


def test_csv_accounts_for_every_message_and_holds_no_formula(inbox):
    rows = list(csv.DictReader(io.StringIO(run("sort", inbox, "--format", "csv", "--full").stdout)))
    assert [(row["id"], row["excluded"]) for row in rows] == [("b", ""), ("a", ""), ("c", "handled")]
    assert rows[1]["text"].startswith("'=SUM")


async def test_a_server_gives_the_same_json(serve, inbox):
    command = ["sort", inbox, "--as-of", SAMPLE_AS_OF, "--format", "json"]
    remote = await asyncio.to_thread(run, *command, "--server", (await serve()).grpc_address)
    assert json.loads(remote.stdout) == json.loads(run(*command).stdout)


@pytest.mark.parametrize(("content", "cause"), [(None, "Cannot read"), ("", "empty"), ("a,b\n1,2\n", "text")])
def test_unusable_input_gets_one_line(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "file").write_text(content)
    done = run("sort", tmp_path / "file")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_due_times_are_configurable_and_a_misspelt_setting_is_an_error(inbox, monkeypatch):
    monkeypatch.setenv("INBOX_TRIAGE_CLOCK__DUE_HOURS", "[0, 1, 2, 2, 2, 2]")
    items = json.loads(run("sort", inbox, "--as-of", SAMPLE_AS_OF, "--format", "json").stdout)["items"]
    assert items[1]["dueTime"] == "2027-01-04T17:00:00Z"
    monkeypatch.setenv("INBOX_TRIAGE_CLOK", "1")
    assert "INBOX_TRIAGE_CLOK is not a setting" in run("sort", inbox).stderr


def test_sorting_and_serving_import_neither_torch_nor_transformers(inbox):
    script = (
        "import sys, inbox_triage.server.app; from inbox_triage.cli.main import app; "
        f"app(['sort', {str(inbox)!r}], standalone_mode=False); "
        "sys.exit(len({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0
