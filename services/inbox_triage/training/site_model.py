"""A model folder as site tuning sees it: messages in, scores and vectors out, and a copy with a changed head."""

import os
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from inbox_triage.inbox.records import Level
from inbox_triage.training.site_head import Adjustment, Floats
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS, ModelFolder
from inbox_triage.urgency.runner import ENCODER_FILE, Encoder


class SiteModel:
    """Scores come from the files that would serve, and each message is read once."""

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self._read: dict[Case, tuple[float, NDArray[np.float32]]] = {}

    def log_odds(self, cases: Iterable[Case]) -> Floats:
        return np.array([raw / POINTS_PER_LOG_ODDS for raw, _ in self._readings(cases)])

    def vectors(self, cases: Iterable[Case]) -> Floats:
        return np.array([vector for _, vector in self._readings(cases)], dtype=float)

    def levels(self, cases: Iterable[Case]) -> list[Level]:
        scores = self.folder.manifest.calibration.apply([raw for raw, _ in self._readings(cases)])
        return [Level.of_score(score) for score in scores]

    def band(self, level: Level) -> tuple[float, float]:
        """The log-odds between which a message has this level."""
        calibration = self.folder.manifest.calibration
        inner = np.interp([each.lowest_score for each in Level][:-1], calibration.rubric, calibration.raw)
        edges = [np.inf, *(inner / POINTS_PER_LOG_ODDS), -np.inf]
        return edges[level], edges[level - 1]

    def copy_with(self, adjustment: Adjustment, path: Path) -> "SiteModel":
        """A whole model repository, so that Triton can serve it too."""
        shutil.copytree(self.folder.path, path, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
        copy = ModelFolder(path)
        graph = onnx.load(copy.encoder / ENCODER_FILE)
        tensors = {tensor.name: tensor for tensor in graph.graph.initializer}
        for name, change in (("head.weight", adjustment.weights), ("head.bias", adjustment.bias)):
            value = (onnx.numpy_helper.to_array(tensors[name]) + change).astype(np.float32)
            tensors[name].CopyFrom(onnx.numpy_helper.from_array(value, name))
        onnx.save(graph, copy.encoder / ENCODER_FILE)
        return SiteModel(copy)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.folder.encoder)

    def _readings(self, cases: Iterable[Case]) -> list[tuple[float, NDArray[np.float32]]]:
        cases, encoder = list(cases), self._encoder
        new = [case for case in dict.fromkeys(cases) if case not in self._read]
        with ThreadPoolExecutor(os.cpu_count()) as workers:
            readings = workers.map(lambda case: encoder.read(*case.encoder_input), new)
            self._read.update(zip(new, readings, strict=True))
        return [self._read[case] for case in cases]
