"""A scoring model on disk: a Triton model repository with a manifest."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from inbox_triage.inbox.errors import UnavailableError

ENCODER, PAIR_HEAD = "urgency_encoder", "urgency_pair_head"
MANIFEST_FILE = "manifest.json"
POINTS_PER_LOG_ODDS = 12.0

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the repository inside the package; a checkout has it at the top.
BUNDLED_MODEL = _PACKAGE / "model_repo" if (_PACKAGE / "model_repo").is_dir() else _PACKAGE.parents[1] / "model_repo"


class Calibration(msgspec.Struct, frozen=True):
    """A rising line through these points takes the encoder's raw score to the rubric's 0-100."""

    raw: tuple[float, ...] = (-25, 2, 98, 125)
    rubric: tuple[float, ...] = (0, 2, 98, 100)

    def apply(self, raw: Sequence[float]) -> list[float]:
        return [round(float(score), 2) for score in np.interp(raw, self.raw, self.rubric)]


class Manifest(msgspec.Struct, frozen=True):
    """`encoder_config` lets training rebuild the network; `runs` records how the weights were made."""

    base: str
    encoder_config: dict[str, Any]
    runs: tuple[dict[str, Any], ...] = ()
    calibration: Calibration = Calibration()
    format: int = 1


@dataclass(frozen=True)
class ModelFolder:
    path: Path = BUNDLED_MODEL

    @property
    def encoder(self) -> Path:
        return self.path / ENCODER / "1"

    @property
    def pair_head(self) -> Path:
        return self.path / PAIR_HEAD / "1"

    @cached_property
    def manifest(self) -> Manifest:
        try:
            return msgspec.json.decode((self.encoder / MANIFEST_FILE).read_bytes(), type=Manifest)
        except (OSError, msgspec.DecodeError):
            raise UnavailableError("NO_MODEL", "The model folder has no readable manifest.") from None

    @cached_property
    def digest(self) -> str:
        """The hash of the encoder's files, which keys cached scores."""
        from inbox_triage.urgency.runner import encoder_digest

        try:
            return encoder_digest(self.encoder)
        except OSError:
            raise UnavailableError("NO_MODEL", "The model folder has no readable encoder.") from None

    @cached_property
    def version(self) -> str:
        """Changes whenever the weights or the calibration do."""
        return hashlib.sha256(self.digest.encode() + msgspec.json.encode(self.manifest.calibration)).hexdigest()[:12]

    def write_manifest(self, manifest: Manifest) -> None:
        (self.encoder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
