"""Triton's entry to the encoder."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton
from runner import Encoder, encoder_digest


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        folder = Path(arguments["model_repository"], arguments["model_version"])
        self._encoder = Encoder(folder)
        self._digest = encoder_digest(folder).encode()
        self._workers = ThreadPoolExecutor(len(os.sched_getaffinity(0)))

    def execute(self, requests: list[Any]) -> list[Any]:
        rows = [triton.get_input_tensor_by_name(request, "case").as_numpy() for request in requests]
        started = [[self._workers.submit(self._score, *case) for case in cases] for cases in rows]
        return [self._respond(scores) for scores in started]

    def _score(self, chart: bytes, text: bytes) -> float:
        return self._encoder.score(chart.decode(), text.decode())

    def _respond(self, started: list[Future[float]]) -> Any:
        try:
            scores = np.array([[score.result()] for score in started], dtype=np.float32)
        except Exception as error:  # Left alone, it would fail the whole batch and send its text to every caller.
            return triton.InferenceResponse(error=triton.TritonError(type(error).__name__))
        digests = np.full(scores.shape, self._digest, dtype=object)
        return triton.InferenceResponse([triton.Tensor("score", scores), triton.Tensor("digest", digests)])
