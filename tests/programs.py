"""What the fixtures that start real programs share."""

import os
import socket

import pytest


def missing(what):
    """A real part is absent: CI must have it, and a laptop may do without."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
