"""Small FHIR resources, and servers on loopback."""

import json
import shutil
import subprocess
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from tests.programs import missing

from inbox_triage.fhir.reader import read_fhir
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.inbox.threads import open_threads

NOW = datetime(2027, 1, 4, 15, tzinfo=UTC)
CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads(CASES.with_name("cases-expected.json").read_text())
MEDPLUM = Path(__file__).with_name("medplum")


def ago(**delta):
    return (NOW - timedelta(**delta)).strftime("%Y-%m-%dT%H:%M:%SZ")


def ref(address):
    return {"reference": address}


def patient(id="p1", **fields):
    return {"resourceType": "Patient", "id": id, "birthDate": "1990-04-02", "gender": "female", **fields}


def message(id="m1", text="My ankle hurts.", hours=5, about="Patient/p1", **fields):
    resource = {"resourceType": "Communication", "id": id, "status": "completed", "sent": ago(hours=hours)}
    resource |= {"subject": ref(about), "sender": ref(about), "payload": [{"contentString": text}], **fields}
    return {name: value for name, value in resource.items() if value is not None}


def reply(id="r1", text="Rest it and use ice.", hours=4, to="m1", **fields):
    return message(
        id, text, hours, **{"sender": ref("Practitioner/n1"), "inResponseTo": [ref(f"Communication/{to}")], **fields}
    )


def task(id="t1", status="requested", focus="m1", **fields):
    about = {"intent": "order", "focus": ref(f"Communication/{focus}")}
    return {"resourceType": "Task", "id": id, "status": status, **about, **fields}


def fact(kind, name, **fields):
    field = "medicationCodeableConcept" if kind.startswith("Medication") else "code"
    owner = "patient" if kind == "AllergyIntolerance" else "subject"
    return {"resourceType": kind, field: {"text": name}, owner: ref("Patient/p1"), **fields}


def bundle(*resources):
    entries = [resource if "resource" in resource else {"resource": resource} for resource in resources]
    return json.dumps({"resourceType": "Bundle", "type": "collection", "entry": entries}).encode()


def inbox(*resources, **options):
    return open_threads(read_fhir([bundle(*resources)], as_of=NOW, **options), NOW)


def open_ids(result):
    return sorted(message.id for thread in result.threads for message in thread.open)


class Ehr:
    """One empty clinic on Medplum's server."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/{uuid.uuid4().hex}"
        self.http = httpx.Client(base_url=self.url, headers={"Authorization": "Bearer test-token"}, trust_env=False)

    def settings(self, **changes):
        return SyncSettings(**{"fhir_url": self.url, "token": "test-token", "page_size": 2, **changes})

    def seed(self, *resources):
        """Add resources as if they had been saved long ago."""
        old = {"meta": {"lastUpdated": "2020-01-01T00:00:00.000Z"}}
        self.http.post("_seed", json=[old | resource for resource in resources]).raise_for_status()

    def save(self, resource):
        self.http.put(f"{resource['resourceType']}/{resource['id']}", json=resource).raise_for_status()

    def get(self, address):
        return self.http.get(address).raise_for_status().json()

    def requests(self):
        """The requests since this was last asked."""
        return self.get("_log")


@contextmanager
def medplum_server():
    """Yield its port."""
    if not shutil.which("node") or not (MEDPLUM / "node_modules").exists():
        missing("node, and `npm install` in tests/fhir/medplum")
    with subprocess.Popen(["node", "server.mjs"], cwd=MEDPLUM, stdout=subprocess.PIPE) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def medplum():
    with medplum_server() as port:
        yield port


@pytest.fixture
def ehr(medplum):
    clinic = Ehr(medplum)
    with clinic.http:
        yield clinic


@pytest.fixture
def listen():
    """Start servers that record requests and answer with `respond(request) -> (status, JSON[, headers])`."""
    servers = []

    def start(respond):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append(SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body))
                status, answer, *headers = respond(seen[-1])
                self.send_response(status)
                for name, value in {"Content-Type": "application/fhir+json", **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

            do_GET = do_POST = do_PUT = handle_any

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return SimpleNamespace(url=f"http://127.0.0.1:{servers[-1].server_port}", seen=seen)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
