"""The other features through gRPC, HTTP and the command line, small and large. Usage: interfaces DATA_FOLDER

A command's time is its whole process.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import aclosing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from google.protobuf.json_format import MessageToJson
from tests.arena.running import numbered_votes
from tests.benchmarks.measuring import forum_test_half, print_head, print_row, service, side_by_side
from tests.fhir.helpers import Ehr, fact, medplum_server, message, patient, ref
from tests.helpers import run

from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.server.sync import open_sync
from inbox_triage_client import PlainMessage, SortInboxRequest, TriageClient
from inbox_triage_client.arena import ArenaClient
from inbox_triage_client.attribution import AttributionClient
from inbox_triage_client.v1.arena_pb2 import GetLeaderboardRequest
from inbox_triage_client.v1.attribution_pb2 import ExplainRequest

WEB = httpx.Client(timeout=600, headers={"Content-Type": "application/json"})


def command(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr


def post(server, path, *requests):
    body = "\n".join(MessageToJson(request, indent=None) for request in requests)
    WEB.post(f"{server.http_url}/v1/{path}", content=body).raise_for_status()


def report(work, by_grpc, by_http, by_command, repeats=3):
    times = side_by_side(dict(enumerate((by_grpc, by_http, by_command))), repeats)
    print_row(work, *(f"{seconds:.3f} s" for seconds in times.values()))


def explanations(server, texts, file):
    by_length = sorted(texts, key=len)
    with AttributionClient(server.grpc_address) as client:
        for text in (by_length[len(texts) // 10], by_length[len(texts) // 2], by_length[-len(texts) // 20]):
            request = ExplainRequest(inbox=SortInboxRequest(messages=[PlainMessage(id="a", text=text)]))
            other = ExplainRequest(inbox=SortInboxRequest(messages=[PlainMessage(id="a", text=text.swapcase())]))
            file.write_text(json.dumps({"id": "a", "text": text}))
            report(
                f"Explain a message of {len(text.split())} words",
                partial(client.explain, request),
                partial(post, server, "inbox:explain", other),
                partial(command, "explain", file, "--id", "a"),
                repeats=1,
            )


def charts(server, folder, file):
    by_size = sorted(folder.glob("*.json"), key=lambda path: path.stat().st_size)
    with TriageClient(server.grpc_address) as client:
        for path in (by_size[0], by_size[-1]):
            file.write_text(json.dumps(message(about=json.loads(path.read_text())["entry"][0]["fullUrl"])))
            request = SortInboxRequest(documents=[path.read_text(), file.read_text()])
            body = MessageToJson(request, indent=None)
            report(
                f"Sort a message with a chart of {path.stat().st_size / 1e6:.1f} MB",
                partial(client.sort_inbox, request),
                lambda body=body: WEB.post(f"{server.http_url}/v1/inbox:sort", content=body).raise_for_status(),
                partial(command, "sort", path, file),
            )


def votes(server, file):
    """The command has a store of its own, so it records as many as the two other interfaces together."""
    with ArenaClient(server.grpc_address) as client:
        for first, count in ((0, 100), (200, 50_000)):
            numbers = range(first, first + 2 * count)
            both = numbered_votes(numbers[:count]), numbered_votes(numbers[count:])
            rows = [
                {"request_id": v.request_id, "voter": v.voter.id, "left": v.left_model, "right": v.right_model}
                | {"winner": ("left", "right", "tie", "neither")[v.outcome - 1]}
                for stream in both
                for request in stream
                for v in request.votes
            ]
            file.write_text("\n".join(map(json.dumps, rows[count:])))
            command("arena", "import", file)
            file.write_text("\n".join(map(json.dumps, rows[:count])))
            report(
                f"Record {count:,} votes",
                partial(client.stream_votes, both[0]),
                partial(post, server, "votes:stream", *both[1]),
                partial(command, "arena", "import", file),
                repeats=1,
            )
            report(
                f"Leaderboard of {numbers.stop:,} stored votes",
                partial(client.get_leaderboard, GetLeaderboardRequest()),
                partial(post, server, "leaderboard:get", GetLeaderboardRequest()),
                partial(command, "arena", "leaderboard"),
            )


def clinic_with(port, texts):
    ehr = Ehr(port)
    for number, text in enumerate(texts):
        about = f"Patient/p{number}"
        chart = [fact("Condition", name, id=f"{name}{number}", subject=ref(about)) for name in ("Asthma", "Gout")]
        ehr.seed(patient(f"p{number}"), message(f"m{number}", text, about=about), *chart)
    return ehr


async def later_round(ehr):
    """Its seconds, and our own share of them. With an overlap it would fetch again all that was just seeded."""
    settings = load_settings(sync={"fhir_url": ehr.url, "overlap_seconds": 0})
    async with aclosing(Parts(settings)) as parts, open_sync(parts) as syncing:
        await syncing.run_round(datetime.now(UTC))
        ehr.save(message("new", about="Patient/p0"))
        start, used = datetime.now(UTC), time.process_time()
        assert not (await syncing.run_round(start)).failures
        return f"{(datetime.now(UTC) - start).total_seconds():.2f} s ({time.process_time() - used:.2f} s of our CPU)"


def sync(texts):
    print_head("Threads on a FHIR server on loopback", "`sync --once`", "A later round, with one new message")
    with medplum_server() as port:
        for count in (10, 300):
            ehr = clinic_with(port, texts[:count])
            once = side_by_side({0: partial(command, "sync", "--fhir-url", ehr.url, "--once")}, 1)[0]
            print_row(count, f"{once:.2f} s", asyncio.run(later_round(ehr)))


def main(data):
    texts = [each.case.text for each in forum_test_half(data).examples]
    with TemporaryDirectory() as folder:
        os.environ |= {"XDG_DATA_HOME": folder, "INBOX_TRIAGE_SYNC__TOKEN": "test-token"}
        print_head("Work", "gRPC", "HTTP", "Command")
        with service() as server:
            explanations(server, texts, Path(folder, "message.jsonl"))
            charts(server, data / "fhir/synthea", Path(folder, "message.json"))
            votes(server, Path(folder, "votes.jsonl"))
        sync(texts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
