"""The real program, serving the arena in a process that can be killed."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from inbox_triage_client.v1 import arena_pb2 as pb


def store_environment(settings):
    url = {"INBOX_TRIAGE_STORE__URL": settings.url.get_secret_value()} if settings.url else {}
    return {"INBOX_TRIAGE_STORE__DATA_DIR": str(settings.data_dir), **url}


@contextmanager
def arena_process(settings):
    """Yield the process and its gRPC address."""
    program = Path(sys.executable).with_name("inbox-triage")
    command = [program, "serve", "--only", "arena", "--grpc-port", "0", "--http-port", "0"]
    with subprocess.Popen(
        command, env=os.environ | store_environment(settings), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server, next(found[1] for line in server.stdout if (found := re.search(r"gRPC on (\S+),", line)))
        finally:
            server.kill()


def numbered_votes(numbers, a_message=100):
    """A stream in which each vote carries its number as its reason."""
    votes = [
        pb.Vote(
            request_id=f"request-{number}",
            battle_id=f"battle-{number}",
            voter=pb.Voter(id=f"voter-{number % 50}", specialty="nursing"),
            left_model=f"model-{number % 5}",
            right_model=f"model-{5 + number % 7}",
            outcome=1 + number % 4,
            reason=str(number),
        )
        for number in numbers
    ]
    return [pb.StreamVotesRequest(votes=votes[at : at + a_message]) for at in range(0, len(votes), a_message)]
