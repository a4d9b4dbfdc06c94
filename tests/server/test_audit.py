# ruff: noqa: F811
import json
import logging
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest
from tests.postgres import postgres  # noqa: F401
from tests.server.secured import REFILL, SORT, THREAD, bearer, eventually, keys, running  # noqa: F401

from inbox_triage.inbox.caller import Role
from inbox_triage.server.settings import Settings
from inbox_triage.urgency.red_flags import rules_version

MARKER = "Zq7Marker"


async def test_the_trail_says_who_did_what_under_which_versions(keys):
    body, request_id = json.dumps(REFILL).encode(), str(uuid.uuid4())
    async with running(auth=keys.auth) as server:
        reply = await server.web.post(
            SORT, content=body, headers=bearer(keys.integration) | {"x-request-id": request_id}
        )
        await server.web.get("/who", headers=bearer(keys.clinician))
        await server.web.post("/v1/trainingPairs:list", headers=bearer(keys.clinician))
        refused, read, sort = server.audit()
        assert server.audit(input=body) == server.audit(request_id=request_id) == [sort]
        assert server.audit(thread=THREAD) == [read]
    assert reply.headers["x-request-id"] == request_id
    assert (sort.subject, sort.action, sort.outcome) == ("integration", "SortInbox", "OK")
    assert (sort.model_version, sort.rules_version) == (reply.json()["modelVersion"], rules_version())
    assert sort.settings_version == server.parts.settings.version
    assert (refused.subject, refused.action, refused.outcome) == ("clinician", "ListTrainingPairs", "ROLE_NEEDED")


async def test_with_the_database_down_from_the_start_records_wait_on_disk(postgres, tmp_path):
    store = {"url": postgres.new_database(), "data_dir": tmp_path / "data"}
    postgres.stop()
    async with running(store=store) as server:
        reply = await server.web.post(SORT, json=REFILL)
        assert reply.json()["degradedReasons"] == ["STORE_UNAVAILABLE"]
        assert (await server.web.get("/readyz")).status_code == 200
        (waiting,) = (tmp_path / "data" / "audit-spool").iterdir()
        assert waiting.stat().st_mode & 0o777 == 0o600
        await eventually(lambda: server.metric("audit_waiting") == 1)
        postgres.start()
        await eventually(lambda: server.metric("audit_waiting") == 0)
        assert [event.request_id for event in server.audit()] == [reply.headers["x-request-id"]]


async def test_a_frozen_database_holds_up_one_sort_at_most(postgres):
    async with running(store={"url": postgres.new_database()}) as server:
        with server.parts.db.reading() as connection:
            postmaster = psutil.Process(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()).parent()
        processes = [postmaster, *postmaster.children()]
        try:
            for process in processes:
                process.suspend()
            replies = [await server.web.post(SORT, json=REFILL) for _ in range(3)]
        finally:
            for process in processes:
                process.resume()
        assert all(reply.json()["degraded"] for reply in replies)
        assert replies[-1].elapsed.total_seconds() < server.parts.settings.store.statement_timeout_seconds
        await eventually(lambda: len(server.audit()) == 3)


async def test_a_record_that_nothing_can_take_is_counted_and_logged(tmp_path, capsys):
    (tmp_path / "not-a-folder").touch()
    async with running(store={"data_dir": tmp_path / "not-a-folder"}) as server:
        assert (await server.web.post(SORT, json=REFILL)).json()["items"]
        assert server.metric("audit_lost_total") == 1
    assert '"event": "audit_lost"' in capsys.readouterr().err


@pytest.fixture
def collector():
    """Takes OTLP over HTTP, and keeps the bodies."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(self.rfile.read(int(self.headers["content-length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments): ...

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


async def test_a_patients_words_reach_no_log_metric_trace_error_or_audit_record(keys, collector, capfd, monkeypatch):
    message = {"id": MARKER, "patient": MARKER, "thread": MARKER, "pool": MARKER, "text": f"Chest pain, {MARKER}."}
    bodies = [
        json.dumps({"messages": [message], "source": MARKER}),
        json.dumps({"messages": [message | {"sentTime": MARKER}]}),
        json.dumps({"messages": [message], "id": MARKER, "profile": MARKER}),
        json.dumps({"messages": [message], "timeZone": MARKER}),
        json.dumps({"thread": {"id": MARKER, "patient": MARKER}, "reason": MARKER}),
        json.dumps({"battleId": MARKER}),
        json.dumps({MARKER: MARKER}),
        json.dumps({"resourceType": MARKER, "id": MARKER}),
        f'{{"messages": {MARKER}',
    ]
    trace_id = "ab" * 16
    headers = bearer(keys.file.add("all", "default", Role)) | {
        "x-request-id": MARKER,
        "traceparent": f"00-{trace_id}-{'cd' * 8}-01",
        "tracestate": f"patient={MARKER}",
    }
    traces = f"http://127.0.0.1:{collector.server_port}/v1/traces"
    async with running(auth=keys.auth, traces_url=traces, ops_port=0) as server:
        paths = [route.path for route in server.routes if route.path.startswith("/v1/")]
        replies = [await server.web.post(path, content=body, headers=headers) for path in paths for body in bodies]
        replies.append(await server.web.get(f"/{MARKER}?patient={MARKER}", headers=headers))

        def crash(*arguments):
            logging.getLogger("some.library").error("Cannot parse %s", MARKER)
            raise ValueError(MARKER)

        monkeypatch.setattr("inbox_triage.server.triage_service.read_request", crash)
        replies.append(await server.web.post(SORT, content=bodies[0], headers=headers))
        metrics, audit = (await server.web.get(f"{server.ops_url}/metrics")).text, server.audit()
    log, spans = capfd.readouterr().err, b"".join(collector.bodies)
    errors = "".join(f"{reply.text}{reply.headers}" for reply in replies if reply.is_error)
    for place in (log, metrics, errors, str(audit), spans.decode("latin-1")):
        assert place and MARKER.lower() not in place.lower()
    crashed = [json.loads(line) for line in log.splitlines() if replies[-1].headers["x-request-id"] in line]
    assert [line["event"] for line in crashed] == ["library_warning", "unexpected_error", "call"]
    assert b"SortInbox" in spans and bytes.fromhex(trace_id) in spans


def test_the_settings_version_follows_the_order_and_is_the_same_in_every_process():
    clock = {"business_hours": {}, "holidays": ["2027-01-18", "2027-02-15", "2027-05-31"]}
    script = f"from inbox_triage.server.settings import Settings; print(Settings(clock={clock}).version)"
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert elsewhere.strip() == Settings(clock=clock, http_port=1).version != Settings().version
