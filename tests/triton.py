"""A real tritonserver on loopback, installed by `scripts/triton.sh install`."""

import atexit
import functools
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from tests.programs import free_port, missing

ROOT = Path(__file__).parents[1]


class Triton:
    def __init__(self, repository=ROOT / "model_repo", flags=()):
        if not (ROOT / ".tools/triton/installed").exists():
            missing("Triton: scripts/triton.sh install")
        self.ports = [free_port() for _ in range(3)]
        self.address = f"127.0.0.1:{self.ports[0]}"
        self.http_url = f"http://127.0.0.1:{self.ports[1]}"
        self._command = [ROOT / "scripts/triton.sh", "serve", repository, *map(str, self.ports), *flags]
        self.process = None

    def start(self):
        if self.process and self.process.poll() is None:
            return self
        with tempfile.TemporaryFile() as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, start_new_session=True)
            deadline = time.monotonic() + 180
            while self.process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if httpx.get(f"{self.http_url}/v2/health/ready").is_success:
                        return self
                time.sleep(0.1)
            self.stop()
            log.seek(0)
            raise RuntimeError(f"Triton did not start:\n{log.read().decode()[-3000:]}")

    def stop(self):
        """Kill it, with its Python stubs."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def statistics(self, model):
        return httpx.get(f"{self.http_url}/v2/models/{model}/stats").json()["model_stats"][0]

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()


@functools.cache
def shared_triton():
    server = Triton()
    atexit.register(server.stop)
    return server


@pytest.fixture
def triton():
    """One server for the whole run, running even if the test before killed it."""
    return shared_triton().start()
