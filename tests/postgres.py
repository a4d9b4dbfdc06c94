"""A real, throw-away PostgreSQL on loopback (Debian's `postgresql` package).

A test module, or a conftest.py, imports the fixtures `postgres` and `store_settings`. The second runs a test on an
empty SQLite database and on an empty PostgreSQL one.
"""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest
from tests.programs import free_port, missing

from inbox_triage.store.settings import StoreSettings


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        # PostgreSQL refuses to run as root, and other users cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self.running = False
        self._run("initdb", "--auth=trust", "--username=triage", "--encoding=UTF8", "--locale=C", "--no-sync")

    def start(self):
        if not self.running:
            options = f"-c listen_addresses=127.0.0.1 -c port={self.port} -c unix_socket_directories=''"
            self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
            self.running = True

    def stop(self):
        """Stop as in a crash: no checkpoint is made, so the next start recovers from the write-ahead log."""
        if self.running:
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")
            self.running = False

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{uuid.uuid4().hex}"
        self._run("createdb", "--host=127.0.0.1", f"--port={self.port}", "--username=triage", name)
        return f"postgresql://triage@127.0.0.1:{self.port}/{name}"

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, *arguments],
            env={"PGDATA": str(self._folder / "data"), "PATH": os.defpath},
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=120,
        )


@functools.cache
def shared_postgres():
    """One server for the whole run, however many modules import the fixtures."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        missing("PostgreSQL: apt-get install postgresql")
    server = Postgres(Path(initdb).resolve().parent)
    atexit.register(server.remove)
    return server


@pytest.fixture
def postgres():
    """The server, running even if the test before stopped it."""
    shared_postgres().start()
    return shared_postgres()


@pytest.fixture(params=["sqlite", "postgresql"])
def store_settings(request, tmp_path):
    if request.param == "sqlite":
        return StoreSettings(data_dir=tmp_path / "data")
    shared_postgres().start()
    return StoreSettings(data_dir=tmp_path / "data", url=shared_postgres().new_database())
