"""Turns a request's credentials into a caller."""

from collections.abc import Mapping

from starlette.requests import cookie_parser

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import UnauthenticatedError
from inbox_triage.server.access.keys import KEY_PREFIX, KeyFile
from inbox_triage.server.access.oidc import Provider
from inbox_triage.server.access.sign_in import SignIn
from inbox_triage.server.parts import Parts


def bearer(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Identities:
    def __init__(self, parts: Parts) -> None:
        settings = parts.settings
        self.keys = KeyFile(settings.auth.keys_file) if settings.auth.keys_file else None
        self.provider = Provider(settings.oidc) if settings.oidc else None
        self.sign_in = SignIn(self.provider) if self.provider and self.provider.settings.client_id else None

    async def identify(self, headers: Mapping[str, str]) -> Caller:
        if not (self.keys or self.provider):
            return Caller()
        token = bearer(headers)
        if self.keys and token.startswith(KEY_PREFIX):
            return self.keys.caller(token)
        if token and self.provider and (audience := self.provider.settings.audience):
            return self.provider.caller(await self.provider.claims(token, audience))
        if self.sign_in and not token:
            return self.sign_in.caller(cookie_parser(headers.get("cookie", "")))
        raise UnauthenticatedError("NO_CREDENTIALS", "Send a valid API key or token as `Authorization: Bearer ...`.")

    async def close(self) -> None:
        if self.provider:
            await self.provider.close()
