import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import HealthCheck, settings

from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import PREFIX, load_settings

# gRPC's fork handlers can abort a program that a test starts.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings or data."""
    for name in [name for name in os.environ if name.startswith(PREFIX)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))


@pytest.fixture
async def serve():
    """`await serve(**settings)` starts a real server on free ports, and returns its addresses."""
    from inbox_triage.server.app import serving

    async with AsyncExitStack() as stack:

        async def start(**overrides):
            parts = Parts(load_settings(**{"grpc_port": 0, "http_port": 0, **overrides}))
            return await stack.enter_async_context(serving(parts))

        yield start
