"""Triton's entry to the pair head."""

from pathlib import Path
from typing import Any

import triton_python_backend_utils as triton
from runner import PairHead


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        self._head = PairHead(Path(arguments["model_repository"], arguments["model_version"]))

    def execute(self, requests: list[Any]) -> list[Any]:
        inboxes = [triton.get_input_tensor_by_name(request, "scores").as_numpy() for request in requests]
        return [triton.InferenceResponse([triton.Tensor("matrix", self._head.compare(scores))]) for scores in inboxes]
