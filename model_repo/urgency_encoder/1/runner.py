"""Runs the scoring model's ONNX files, for the embedded runtime and for Triton alike.

Triton's Python environment is its own, so this module imports only numpy, tokenizers and onnxruntime.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"
PAIR_HEAD_FILE = "pair_head.onnx"

TEXT_WINDOW, TEXT_OVERLAP = 320, 32
CHART_WINDOW, CHART_OVERLAP = 188, 24


class Window(NamedTuple):
    """One pass of the encoder: `[CLS] chart [SEP] text [SEP]`, with the text starting at `text_start`."""

    ids: list[int]
    text_start: int


class Windower:
    """Cuts a chart and a text into overlapping windows, so that no word goes unread."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A patient's "[SEP]" is text, not a separator.
        self._tokenizer = tokenizer
        self._start, self._separator = tokenizer.encode("").ids

    def windows(self, chart: str, text: str) -> list[Window]:
        texts = self._spans(text, TEXT_WINDOW, TEXT_OVERLAP)
        return [
            Window([self._start, *facts, self._separator, *words, self._separator], len(facts) + 2)
            for facts in self._spans(chart, CHART_WINDOW, CHART_OVERLAP)
            for words in texts
        ]

    def _spans(self, text: str, size: int, overlap: int) -> list[list[int]]:
        """The fewest spans of about equal length, so that none is a scrap without context."""
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        if len(ids) <= size:
            return [ids]
        count = -(-(len(ids) - overlap) // (size - overlap))
        step = -(-(len(ids) - overlap) // count)
        return [ids[index * step : (index + 1) * step + overlap] for index in range(count)]


class Encoder:
    """Gives a message the raw score of its most urgent window.

    Each window runs alone, on the calling thread: there is no padding, and the int8 scales never span two
    messages, so a score does not depend on its batch. Call it from one thread per core.
    """

    def __init__(self, folder: Path) -> None:
        self._windower = Windower(Tokenizer.from_file(str(folder / TOKENIZER_FILE)))
        self._session = open_session(folder / ENCODER_FILE)

    def score(self, chart: str, text: str) -> float:
        return self.read(chart, text)[0]

    def read(self, chart: str, text: str) -> tuple[float, NDArray[np.float32]]:
        """The raw score, and the pooled vector of which it is a linear function."""
        return max(map(self._run, self._windower.windows(chart, text)), key=lambda result: result[0])

    def _run(self, window: Window) -> tuple[float, NDArray[np.float32]]:
        ids = np.array([window.ids], dtype=np.int32)
        segments = np.ones_like(ids)
        segments[0, : window.text_start] = 0
        score, pooled = self._session.run(["score", "pooled"], {"ids": ids, "segments": segments})
        return float(score.item()), pooled.reshape(-1)


class PairHead:
    """Answers every pair of an inbox at once: P(row is more urgent than column)."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / PAIR_HEAD_FILE)

    def compare(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        matrix: NDArray[np.float32] = self._session.run(None, {"scores": scores})[0]
        return matrix


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # Every length has its own pattern, and keeping them all grows memory.
    options.enable_cpu_mem_arena = path.name == ENCODER_FILE  # An arena would keep the largest matrix for good.
    options.log_severity_level = 3
    available = onnxruntime.get_available_providers()
    providers = [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in available]
    return onnxruntime.InferenceSession(str(path), options, providers=providers)


def encoder_digest(folder: Path) -> str:
    """Identify the encoder by its files, so that a caller can tell which one Triton is running."""
    digest = hashlib.sha256()
    for name in (ENCODER_FILE, TOKENIZER_FILE):
        digest.update((folder / name).read_bytes())
    return digest.hexdigest()[:12]
