"""Two replicas of the installed program, a real Triton and a real PostgreSQL, all on loopback."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil
from tests.helpers import PROGRAM
from tests.postgres import shared_postgres
from tests.programs import free_port
from tests.triton import Triton

from inbox_triage.inbox.caller import Role
from inbox_triage.server.access.keys import KeyFile

# gRPC's fork handlers can abort a child, such as pg_ctl, that is started while calls are in flight.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"


class Replica:
    def __init__(self, folder, **settings):
        folder.mkdir()
        ports = {name: free_port() for name in ("GRPC_PORT", "HTTP_PORT", "OPS_PORT")}
        self.address = f"127.0.0.1:{ports['GRPC_PORT']}"
        self.url, self.ops_url = (f"http://127.0.0.1:{ports[name]}" for name in ("HTTP_PORT", "OPS_PORT"))
        self.log = folder / "log"
        own = {"STORE__DATA_DIR": folder / "data", **ports, **settings}
        self._environment = os.environ | {f"INBOX_TRIAGE_{name}": str(value) for name, value in own.items()}
        self.process = None

    def launch(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "serve"], env=self._environment, stdout=subprocess.PIPE, stderr=log
            )

    def wait_until_listening(self):
        assert self.process.stdout.readline(), self.log.read_text()

    def start(self):
        self.launch()
        self.wait_until_listening()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


def new_key(folder):
    return KeyFile(folder / "keys.json").add("drill", "default", [Role.INTEGRATION])


@contextmanager
def cluster(folder, **settings):
    with ExitStack() as stack:
        postgres, key = shared_postgres(), new_key(folder)
        postgres.start()
        triton, url = stack.enter_context(Triton()), postgres.new_database()
        shared = {"STORE__URL": url, "TRITON__ADDRESS": triton.address, "AUTH__KEYS_FILE": folder / "keys.json"}
        replicas = [Replica(folder / name, **shared, **settings) for name in "ab"]
        for replica in replicas:
            stack.callback(replica.kill)
            replica.launch()
        for replica in replicas:
            replica.wait_until_listening()
        yield SimpleNamespace(postgres=postgres, database_url=url, triton=triton, replicas=replicas, key=key)


def faults(parts):
    """Each fault's name, how to cause it, how to end it, and whether sorts are degraded meanwhile."""
    triton, postgres, replica = parts.triton, parts.postgres, parts.replicas[0]

    def server():
        return psutil.Process(triton.process.pid)

    def kill_stubs():
        for stub in server().children(recursive=True):
            stub.kill()

    def restart_triton():
        triton.stop()
        triton.start()

    return [
        ("Kill Triton", triton.stop, triton.start, True),
        ("Freeze Triton", lambda: server().suspend(), lambda: server().resume(), True),
        ("Kill Triton's Python stubs", kill_stubs, restart_triton, True),
        ("Crash PostgreSQL", postgres.stop, postgres.start, True),
        ("Kill a replica", replica.kill, replica.start, False),
    ]
