"""The whole of `sync`, against Medplum's FHIR server."""

import base64
import hmac
import json
import os
import subprocess
import sys
import time
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from tests.fhir.helpers import CASES, EXPECTED, NOW, ehr, listen, medplum, message, patient, task  # noqa: F401
from tests.programs import free_port

from inbox_triage.fhir.reader import read_fhir
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import Settings
from inbox_triage.server.sync import open_sync
from inbox_triage.urgency.runtime import Job

# ruff: noqa: F811

STROKE = "My face is drooping on one side and my words are slurred."
PROGRAM = Path(sys.executable).with_name("inbox-triage")


@pytest.fixture
def clinic(ehr):
    ehr.seed(
        patient(),
        message("refill", "Please renew my allergy spray.", 50),
        task("t1", focus="refill", priority="urgent"),
    )
    ehr.seed(message("stroke", STROKE, 0.1), task("t2", focus="stroke"))
    return ehr


def program(clinic, tmp_path, *flags, token="test-token"):
    variables = {"INBOX_TRIAGE_SYNC__TOKEN": token, "INBOX_TRIAGE_STORE__DATA_DIR": str(tmp_path / "data")}
    return {"args": [PROGRAM, "sync", "--fhir-url", clinic.url, *flags], "env": os.environ | variables, "text": True}


async def test_an_emergency_is_alerted_and_written_once(clinic, listen, tmp_path):
    answers = iter([400, 200])
    pager = listen(lambda _: (next(answers), {}))
    settings = clinic.settings(write=True, webhook_url=pager.url, webhook_secret="shared")
    async with (
        aclosing(Parts(Settings(sync=settings, store={"data_dir": tmp_path}))) as parts,
        open_sync(parts) as sync,
    ):
        rounds = [await sync.run_round(NOW) for _ in range(3)]

    assert [(r.counts["written"], r.counts["alerts_pending"], r.failures) for r in rounds] == [
        (1, 1, {}),
        *[(0, 0, {})] * 2,
    ]
    assert [request["method"] for request in clinic.requests() if request["method"] != "GET"] == ["PUT", "POST"]
    assert [clinic.get(f"Task/{name}")["priority"] for name in ("t1", "t2")] == ["urgent", "stat"]
    assert rounds[2].inbox.items[0].thread.staff_level is None

    refused, accepted = pager.seen
    assert refused.headers["Idempotency-Key"] == accepted.headers["Idempotency-Key"]
    signed = f"{accepted.headers['webhook-id']}.{accepted.headers['webhook-timestamp']}.".encode() + accepted.body
    assert (
        accepted.headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.digest(b"shared", signed, "sha256")).decode()
    )
    assert [item["id"] for item in json.loads(accepted.body)["items"]] == ["stroke"]
    assert b"drooping" not in accepted.body


def test_one_command_prints_the_sorted_inbox_and_only_reads(clinic, tmp_path):
    run = subprocess.run(**program(clinic, tmp_path, "--once", "--format", "json"), capture_output=True, check=True)
    assert [item["id"] for item in json.loads(run.stdout)["items"]] == ["stroke", "refill"]
    assert {request["method"] for request in clinic.requests()} == {"GET"}


def test_a_wrong_token_ends_the_command_with_one_line(clinic, tmp_path):
    run = subprocess.run(**program(clinic, tmp_path, token="wrong"), capture_output=True, timeout=60)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "401" in run.stderr


def test_it_repeats_and_serves_the_time_of_its_last_success(clinic, tmp_path):
    port, successes, deadline = free_port(), set(), time.monotonic() + 60
    options = program(clinic, tmp_path, "--interval", "1", "--metrics-port", str(port))
    with subprocess.Popen(**options, stderr=subprocess.PIPE) as process:
        while len(successes - {0}) < 2 and time.monotonic() < deadline:
            time.sleep(0.2)
            with suppress(httpx.TransportError):
                lines = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text.splitlines()
                successes |= {float(line.split()[1]) for line in lines if line.startswith("inbox_triage_sync_last")}
        process.terminate()
        log = process.communicate()[1]
    assert process.returncode == 0
    assert len(successes - {0}) == 2
    assert datetime.now(UTC).timestamp() - max(successes) < 60
    assert "synced" in log
    assert "p1" not in log


async def test_the_ranks_and_levels_of_the_acceptance_cases():
    async with aclosing(Parts(Settings())) as parts:
        for name, expected in EXPECTED.items():
            inbox = await parts.file_triage.sort(read_fhir([(CASES / name).read_bytes()], as_of=NOW), NOW, Job())
            for rank, item in enumerate(inbox.items, 1):
                wanted = expected.get(item.thread.open[0].id, {})
                assert rank == wanted.get("rank", rank), name
                assert item.assessment.level <= wanted.get("max_level", 6), name
                assert item.overdue == wanted.get("overdue", item.overdue), name
