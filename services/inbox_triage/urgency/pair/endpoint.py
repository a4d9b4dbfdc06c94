"""A language model behind an OpenAI-compatible URL, read through the log-probabilities of its first token."""

import asyncio
from collections.abc import Sequence
from typing import Any

import httpx
import numpy as np

from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.urgency.pair.language_model import Logits
from inbox_triage.urgency.pair.prompts import Prompt
from inbox_triage.urgency.pair.settings import PairSettings

_LIKELIEST_TOKENS = 20


class EndpointModel:
    """The server batches the requests and reuses their prefixes; they are sent in an order that lets it."""

    is_reward = False
    batches_at_once = 2

    def __init__(self, settings: PairSettings) -> None:
        self.version = settings.model or "url"
        self._settings = settings
        self._name = settings.model
        self._in_flight = asyncio.Semaphore(settings.max_calls)
        self._client = httpx.AsyncClient(
            base_url=base_url(settings.comparator),
            headers={"Authorization": f"Bearer {settings.api_key.get_secret_value()}"} if settings.api_key else {},
            timeout=settings.call_timeout_seconds,
            trust_env=False,
        )

    async def read(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> Logits:
        try:
            self._name = self._name or await self._only_model()
            # The first goes alone, so that the rest find its prefix in the server's cache.
            rows = [await self._ask(prompts[0], answers)]
            rest = [asyncio.create_task(self._ask(prompt, answers)) for prompt in prompts[1:]]
            try:
                return np.array(rows + await asyncio.gather(*rest), dtype=np.float32)
            finally:
                for call in rest:
                    call.cancel()
        except httpx.TimeoutException:
            raise UnavailableError("PAIR_MODEL_TIMEOUT", "The language model did not answer in time.") from None
        except httpx.HTTPStatusError as error:
            raise _failed(f"HTTP {error.response.status_code}") from None
        except httpx.HTTPError as error:
            raise _failed(type(error).__name__) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = "The language model's server gave no log-probabilities."
            raise UnavailableError("PAIR_MODEL_NO_LOGPROBS", problem) from None

    async def close(self) -> None:
        await self._client.aclose()

    async def _only_model(self) -> str:
        models = (await self._client.get("models")).raise_for_status().json()["data"]
        if len(models) != 1:
            problem = f"The URL lists {len(models)} models; name one in INBOX_TRIAGE_PAIR__MODEL."
            raise UnavailableError("PAIR_MODEL_NOT_NAMED", problem)
        return str(models[0]["id"])

    async def _ask(self, prompt: Prompt, answers: Sequence[str]) -> list[float]:
        request = {
            "model": self._name,
            "messages": [{"role": "user", "content": f"{prompt.instruction}\n{prompt.question}"}],
            "max_tokens": 1,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": _LIKELIEST_TOKENS,
            **self._settings.extra_body,
        }
        async with self._in_flight:
            response = await self._client.post("chat/completions", json=request)
        likeliest = response.raise_for_status().json()["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
        return _logits(likeliest, answers)


def base_url(url: str) -> str:
    """Takes the server's root, its /v1, or the whole path of its chat completions."""
    try:
        parsed = httpx.URL(url)
        if parsed.host and (parsed.port or 0) < 2**16:
            return str(parsed.copy_with(path=parsed.path.rstrip("/").removesuffix("/chat/completions") or "/v1"))
    except httpx.InvalidURL:
        pass
    raise InvalidInputError("NO_PAIR_MODEL", "The language model's URL is not valid.")


def _logits(likeliest: list[dict[str, Any]], answers: Sequence[str]) -> list[float]:
    """An answer that is not listed is less likely than the last one that is. With none listed, there is none."""
    listed = [(each["token"].lstrip("Ġ▁").strip().lower(), float(each["logprob"])) for each in likeliest]
    spellings = [[logprob for token, logprob in listed if token == answer] for answer in answers]
    if not any(spellings):
        return [np.nan] * len(answers)
    least = min(logprob for _, logprob in listed) - 1
    return [float(np.logaddexp.reduce(each or [least])) for each in spellings]


def _failed(cause: str) -> UnavailableError:
    return UnavailableError("PAIR_MODEL_FAILED", f"The language model did not answer ({cause}).")
