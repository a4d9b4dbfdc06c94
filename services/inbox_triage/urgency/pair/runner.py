"""Runs a language model on prompts that start alike.

An exported model carries a copy of this file for Triton, so it imports nothing of inbox_triage.
"""

import copy
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

Tokens = list[int]
BATCH_TOKENS = 16_384
# A pass of its own for fewer shared tokens costs more than reading them again.
_WORTH_A_PASS = 16


def is_reward_model(source: str) -> bool:
    return any("SequenceClassification" in name for name in AutoConfig.from_pretrained(source).architectures or ())


def load_network(source: str, *, reward: bool, **options: Any) -> Any:
    """On the GPUs when there are any. Code that comes with a model is never run."""
    place = {"dtype": torch.bfloat16, "device_map": "auto"} if torch.cuda.is_available() else {"dtype": torch.float32}
    kind: Any = AutoModelForSequenceClassification if reward else AutoModelForCausalLM
    head = {"num_labels": 1} if reward else {}
    return kind.from_pretrained(source, trust_remote_code=False, **{**place, **head, **options})


class Runner:
    """A prompt is an instruction, a question and, for a reward model, the reply that it scores. One thread only."""

    def __init__(self, network: Any, tokenizer: Any, *, reuse_prefixes: bool = True) -> None:
        self.network, self.tokenizer = network, tokenizer
        self.is_reward = "SequenceClassification" in type(network).__name__
        self.context: int = getattr(network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        self._reuse = reuse_prefixes
        self._opening = lru_cache(8)(lambda tokens: self._continue(None, list(tokens)))
        self._spellings = lru_cache(None)(self._find_spellings)

    @classmethod
    def open(cls, source: str, *, reuse_prefixes: bool = True) -> "Runner":
        network = load_network(source, reward=is_reward_model(source))
        return cls(network, AutoTokenizer.from_pretrained(source), reuse_prefixes=reuse_prefixes)

    def tokens(self, instruction: str, question: str, reply: str = "") -> Tokens:
        chat = [{"role": "user", "content": f"{instruction}\n{question}"}]
        chat += [{"role": "assistant", "content": reply}] if reply else []
        if not self.tokenizer.chat_template:
            return list(self.tokenizer("".join(f"{turn['content']}\n" for turn in chat)).input_ids)
        options = {"add_generation_prompt": not reply, "enable_thinking": False, "return_dict": False}
        return list(self.tokenizer.apply_chat_template(chat, **options))

    @torch.inference_mode()
    def read(self, prompts: Sequence[Sequence[str]], answers: Sequence[str]) -> NDArray[np.float32]:
        """For each prompt, the answers' logits or its reward. A prompt too long to read whole gets NaN."""
        rows = [self.tokens(*prompt) for prompt in prompts]
        logits = np.full((len(rows), len(answers) or 1), np.nan, dtype=np.float32)
        fitting = sorted((i for i, row in enumerate(rows) if len(row) <= self.context), key=lambda i: len(rows[i]))
        if fitting:
            done, cache = self._read_shared([rows[i] for i in fitting], prompts[0][0]) if self._reuse else (0, None)
            for batch in _batches(fitting, rows):
                rest = [rows[index][done:] for index in batch]
                logits[batch] = self._finish(copy.deepcopy(cache), rest, answers).cpu().numpy()
        return logits

    def forward(self, rows: Sequence[Tokens], answers: Sequence[str]) -> torch.Tensor:
        """One batch, with gradients."""
        done = _shared_length(rows) if self._reuse else 0
        return self._finish(self._continue(None, rows[0][:done]), [row[done:] for row in rows], answers)

    def _read_shared(self, rows: Sequence[Tokens], instruction: str) -> tuple[int, Any]:
        """The instruction is read once for all calls, and what else these prompts share once for this one."""
        opening = _shared_length([rows[0], self.tokens(instruction, "?")])
        shared = _shared_length(rows)
        opening = min(opening, shared)
        cache = self._opening(tuple(rows[0][:opening]))
        if (shared - opening) * (len(rows) - 1) < _WORTH_A_PASS:
            return opening, cache
        return shared, self._continue(copy.deepcopy(cache), rows[0][opening:shared])

    def _continue(self, cache: Any, tokens: Tokens) -> Any:
        if not tokens:
            return cache
        ids = torch.tensor([tokens], device=self.network.device)
        return self.network.base_model(input_ids=ids, cache=cache, use_cache=True).cache

    def _finish(self, cache: Any, rows: Sequence[Tokens], answers: Sequence[str]) -> torch.Tensor:
        """Padding goes on the right, where a causal model never looks, so it needs no mask."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        if cache is not None:
            cache.reorder_cache(torch.zeros(len(rows), dtype=torch.long))
        states = self.network.base_model(
            input_ids=ids.to(self.network.device), cache=cache, use_cache=cache is not None
        ).last_hidden_state
        last = states[range(len(rows)), [len(row) - 1 for row in rows]]
        head = self.network.score if self.is_reward else self.network.get_output_embeddings()
        if self.is_reward:
            return torch.as_tensor(head(last).float())
        # Only the answers' rows of the vocabulary: the whole of it can cost more than the prompt.
        bias = head.weight.new_zeros(len(head.weight)) if head.bias is None else head.bias
        last = last.float().to(head.weight.device)
        logits = [last @ head.weight[each].float().T + bias[each] for each in map(self._spellings, answers)]
        return torch.stack([each.logsumexp(dim=1) for each in logits], dim=1)

    def _find_spellings(self, answer: str) -> Tokens:
        """The tokens that say this answer, in any case and with or without a space."""
        vocabulary = self.tokenizer.get_vocab()
        return sorted(index for token, index in vocabulary.items() if token.lstrip("Ġ▁ ").lower() == answer)


def _shared_length(rows: Sequence[Tokens]) -> int:
    """Every row keeps at least its last token."""
    most = min(map(len, rows)) - 1
    return next((place for place in range(most) if any(row[place] != rows[0][place] for row in rows)), most)


def _batches(shortest_first: Sequence[int], rows: Sequence[Tokens]) -> Iterator[list[int]]:
    """Rows of like length go together, since padding costs as much as text."""
    batch: list[int] = []
    for index in shortest_first:
        length = len(rows[index])
        if batch and ((len(batch) + 1) * length > BATCH_TOKENS or length > 1.1 * len(rows[batch[0]]) + 4):
            yield batch
            batch = []
        batch.append(index)
    yield batch
