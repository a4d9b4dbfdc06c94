"""Files that only their owner can read, written whole or not at all."""

import os
import tempfile
from pathlib import Path


def write_private(file: Path, content: bytes) -> None:
    """On return the file would survive a power cut."""
    with tempfile.NamedTemporaryFile(dir=file.parent, suffix=".part", delete=False) as draft:
        try:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
