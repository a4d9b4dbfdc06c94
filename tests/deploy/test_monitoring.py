import json
import math
import re
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import yaml
from tests.deploy.tools import DEPLOY, ROOT, program, tool
from tests.helpers import AS_OF
from tests.programs import free_port
from tests.server.secured import SORT, eventually, running

from inbox_triage.inbox.records import Intake
from inbox_triage.server.sync import SyncReporter
from inbox_triage.triage.sync import Round
from inbox_triage.urgency.runtime import Job

RULES = DEPLOY / "prometheus/rules.yml"
STROKE = {"text": "Her face is drooping and her speech is slurred.", "sentTime": "2027-01-04T14:40:00Z"}
INBOX = {"asOf": "2027-01-04T15:00:00Z", "messages": [STROKE]}


def rules():
    return yaml.safe_load(RULES.read_text())["groups"][0]["rules"]


def test_every_alert_passes_its_test_and_has_a_runbook_entry():
    tool("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    tool("promtool", "test", "rules", DEPLOY / "prometheus/rules_test.yml")
    alerts = {rule["alert"] for rule in rules() if "alert" in rule}
    assert alerts == set(re.findall(r"- alertname: (\w+)", (DEPLOY / "prometheus/rules_test.yml").read_text()))
    assert alerts <= set(re.findall(r"^### (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE))


@contextmanager
def prometheus(folder, target):
    config = {
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "inbox-triage", "static_configs": [{"targets": [target]}]}],
    }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen([program("prometheus"), *flags], cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield f"http://{address}/api/v1/query"
        finally:
            process.kill()


async def test_every_dashboard_query_has_an_answer_from_a_real_prometheus(tmp_path):
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    unanswered = {target["expr"] for panel in panels for target in panel.get("targets", ())}
    unanswered |= {name for rule in rules() for name in re.findall(r"inbox_triage[_:][\w:]+", rule["expr"])}
    unanswered |= {
        'ALERTS{alertname="EmergencyUnanswered", alertstate="firing"}',
        'inbox_triage_oldest_emergency_seconds{level="1"} == 20 * 60',
    }
    async with running(ops_port=0) as server:
        SyncReporter(server.parts.metrics).report(Round(await server.parts.triage.sort(Intake([]), AS_OF, Job())))

        async def all_answered():
            await server.web.post(SORT, json=INBOX)
            await server.web.post(SORT, json={"messages": [{"text": f"Refill number {time.time_ns()}, please."}]})
            await server.web.post(SORT, content="not JSON")
            for query in list(unanswered):
                with suppress(httpx.TransportError, httpx.HTTPStatusError):
                    reply = (await server.web.get(url, params={"query": query})).raise_for_status()
                    if any(math.isfinite(float(each["value"][1])) for each in reply.json()["data"]["result"]):
                        unanswered.remove(query)
            return not unanswered

        with prometheus(tmp_path, server.ops_url.removeprefix("http://")) as url, suppress(TimeoutError):
            await eventually(all_answered)
    assert not unanswered
