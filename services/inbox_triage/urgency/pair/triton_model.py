"""Triton's entry to a pair model. `train` copies it beside the weights, as model.py."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton  # type: ignore[import-not-found]
from runner import Runner  # type: ignore[import-not-found]


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        folder = Path(arguments["model_repository"], arguments["model_version"])
        self._runner = Runner.open(str(folder / "weights"))
        self._digest = np.array([json.loads((folder / "manifest.json").read_bytes())["digest"].encode()], dtype=object)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._respond(request) for request in requests]

    def _respond(self, request: Any) -> Any:
        try:
            batch = json.loads(triton.get_input_tensor_by_name(request, "batch").as_numpy()[0])
            logits = self._runner.read(batch["prompts"], batch["answers"])
        except Exception as error:  # Left alone, its text, which may quote a message, would go to the caller.
            return triton.InferenceResponse(error=triton.TritonError(type(error).__name__))
        return triton.InferenceResponse([triton.Tensor("logits", logits), triton.Tensor("digest", self._digest)])
