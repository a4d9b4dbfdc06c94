"""A trained pair model on disk: a Triton model repository with a manifest."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from inbox_triage.inbox.errors import InvalidInputError

PAIR_MODEL = "urgency_pair_model"


class PairManifest(msgspec.Struct, frozen=True):
    objective: str
    base: str
    digest: str


@dataclass(frozen=True)
class PairFolder:
    path: Path

    @property
    def files(self) -> Path:
        return self.path / PAIR_MODEL / "1"

    @property
    def weights(self) -> Path:
        """An ordinary transformers folder, which vLLM can serve too."""
        return self.files / "weights"

    @property
    def manifest(self) -> Path:
        return self.files / "manifest.json"

    def read_manifest(self) -> PairManifest:
        try:
            return msgspec.json.decode(self.manifest.read_bytes(), type=PairManifest)
        except (OSError, msgspec.DecodeError):
            raise InvalidInputError("NO_PAIR_MODEL", "The pair model's folder has no readable manifest.") from None

    def seal(self, objective: str, base: str) -> None:
        """Put what Triton needs around the saved weights. The manifest comes last: it marks a whole model."""
        here, digest = Path(__file__).parent, hashlib.sha256()
        shutil.copyfile(here / "runner.py", self.files / "runner.py")
        shutil.copyfile(here / "triton_model.py", self.files / "model.py")
        shutil.copyfile(here / "triton_config.pbtxt", self.path / PAIR_MODEL / "config.pbtxt")
        for file in sorted(file for file in self.weights.iterdir() if file.is_file()):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        manifest = msgspec.json.encode(PairManifest(objective, base, digest.hexdigest()[:12]))
        self.manifest.write_bytes(msgspec.json.format(manifest) + b"\n")
