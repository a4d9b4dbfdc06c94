"""Answers from OpenAI-compatible endpoints."""

from collections.abc import Iterable

import httpx

from inbox_triage.arena.settings import ArenaSettings
from inbox_triage.inbox.errors import UnavailableError


class LanguageModels:
    def __init__(self, settings: ArenaSettings) -> None:
        self._settings = settings
        self.names = list(settings.language_models)

    async def answer(self, name: str, earlier: Iterable[tuple[str, str]], question: str) -> str:
        """A model sees only its own earlier answers. A failure never says which model failed: the battle is blind."""
        if name not in self.names:
            raise _unavailable("it is no longer configured")
        endpoint = self._settings.language_models[name]
        messages = [
            {"role": role, "content": text}
            for turn in earlier
            for role, text in zip(("user", "assistant"), turn, strict=True)
        ]
        request = {
            "model": endpoint.model,
            "messages": [*messages, {"role": "user", "content": question}],
            endpoint.token_limit_field: self._settings.max_answer_tokens,
        }
        headers = {"Authorization": f"Bearer {endpoint.api_key.get_secret_value()}"} if endpoint.api_key else {}
        try:
            async with httpx.AsyncClient(timeout=self._settings.answer_timeout_seconds, trust_env=False) as client:
                response = await client.post(
                    f"{str(endpoint.url).rstrip('/')}/chat/completions", json=request, headers=headers
                )
            answer = response.raise_for_status().json()["choices"][0]["message"]["content"]
        except httpx.HTTPStatusError as error:
            raise _unavailable(f"HTTP {error.response.status_code}") from None
        except httpx.HTTPError as error:
            raise _unavailable(type(error).__name__) from None
        except (ValueError, LookupError, TypeError):
            raise _unavailable("its reply was not a chat completion") from None
        if not isinstance(answer, str) or not answer.strip():
            raise _unavailable("its answer was empty")
        return answer.encode(errors="replace").decode()


def _unavailable(cause: str) -> UnavailableError:
    return UnavailableError("MODEL_UNAVAILABLE", f"One of the language models did not answer ({cause}).")
