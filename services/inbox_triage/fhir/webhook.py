"""Delivers an alert, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import time

from inbox_triage.fhir.web import Web
from inbox_triage.inbox.errors import InvalidInputError


class Webhook:
    """A secret that starts with `whsec_` is base64, as that specification's libraries expect; any other is text."""

    def __init__(self, url: str, secret: str, web: Web | None = None) -> None:
        self._url = url
        try:
            self._key = base64.b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()
        except ValueError:
            raise InvalidInputError("INVALID_SECRET", "After whsec_, webhook_secret must be base64.") from None
        self._web = web or Web("The alert webhook", url, timeout=5, retries=2)

    async def send(self, key: str, body: str) -> bool:
        """Say whether the receiver accepted the alert. Raises UnavailableError if it is down."""
        timestamp = str(int(time.time()))
        signature = hmac.digest(self._key, f"{key}.{timestamp}.{body}".encode(), "sha256")
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": key,
            "webhook-id": key,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        return (await self._web.send("POST", self._url, content=body.encode(), headers=headers)).ok

    async def aclose(self) -> None:
        await self._web.aclose()
