"""An OpenID Connect provider: its addresses, its signing keys, and what its tokens say."""

import asyncio
import time
from typing import Any
from urllib.parse import quote

import jwt
import msgspec

from inbox_triage.fhir.web import Web
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import UnauthenticatedError, UnavailableError
from inbox_triage.server.access.keys import NAME
from inbox_triage.server.access.settings import OidcSettings

_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_CLOCK_SKEW_SECONDS = 30
# A stranger can ask for an unknown key as often as they like, so fetches are spaced out.
_FETCH_GAP_SECONDS = 5


class Discovery(msgspec.Struct, frozen=True):
    issuer: str
    jwks_uri: str
    authorization_endpoint: str = ""
    token_endpoint: str = ""


class Provider:
    """Tokens are checked here, against cached keys, so an outage of the provider stops only new sign-ins."""

    def __init__(self, settings: OidcSettings) -> None:
        self.settings = settings
        self._web = Web("The sign-in provider", settings.issuer, timeout=3, retries=0)
        self._discovery: Discovery | None = None
        self._keys: list[jwt.PyJWK] = []
        self._fetching = asyncio.Lock()
        self._fetched = -float("inf")
        self._fault: UnavailableError | None = None

    async def claims(self, token: str, audience: str) -> dict[str, Any]:
        try:
            key = await self._key(jwt.get_unverified_header(token).get("kid"))
            return jwt.decode(
                token,
                key,
                _ALGORITHMS,
                options={"require": ["exp", "iss", "aud", "sub"]},
                audience=audience,
                issuer=self.settings.issuer,
                leeway=_CLOCK_SKEW_SECONDS,
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise UnauthenticatedError("INVALID_TOKEN", f"The token is not valid ({type(error).__name__}).") from None

    def caller(self, claims: dict[str, Any]) -> Caller:
        settings = self.settings
        subject = _claim(claims, settings.subject_claim)
        tenant = _claim(claims, settings.tenant_claim) if settings.tenant_claim else Caller().tenant
        if not (subject and isinstance(subject, str) and isinstance(tenant, str) and NAME.fullmatch(tenant)):
            raise UnauthenticatedError("CLAIM_MISSING", "The token does not name one subject and one tenant.")
        granted = _claim(claims, settings.roles_claim)
        names = granted if isinstance(granted, list) else granted.split() if isinstance(granted, str) else []
        roles = frozenset(role for name, role in settings.role_names.items() if name in names)
        return Caller(tenant, subject, roles, authenticated=True)

    async def discovery(self) -> Discovery:
        if self._discovery is None:
            await self.refresh()
        assert self._discovery
        return self._discovery

    async def redeem(self, form: dict[str, str]) -> str:
        """Exchange an authorization code for an ID token."""
        client, secret = self.settings.client_id, self.settings.client_secret
        reply = await self._web.send(
            "POST",
            (await self.discovery()).token_endpoint,
            data={"grant_type": "authorization_code", **form} | ({} if secret else {"client_id": client}),
            auth=(quote(client), quote(secret.get_secret_value(), safe="")) if secret else None,
        )
        try:
            return str(msgspec.json.decode(reply.body, type=dict)["id_token"])
        except (msgspec.DecodeError, KeyError):
            raise UnauthenticatedError("SIGN_IN_FAILED", "The provider refused the sign-in.") from None

    async def refresh(self) -> None:
        async with self._fetching:
            if time.monotonic() - self._fetched > _FETCH_GAP_SECONDS:
                try:
                    self._discovery, self._keys = await self._fetch()
                    self._fault = None
                except UnavailableError as error:
                    self._fault = error
                self._fetched = time.monotonic()
        if self._fault:
            raise UnavailableError("PROVIDER_UNAVAILABLE", str(self._fault))

    async def close(self) -> None:
        await self._web.aclose()

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        if not (key := self._known_key(key_id)):
            await self.refresh()
        if not (key := key or self._known_key(key_id)):
            raise jwt.InvalidKeyError
        return key

    def _known_key(self, key_id: str | None) -> jwt.PyJWK | None:
        """A token may leave out the key's id only when the provider has one key."""
        keys = [key for key in self._keys if key_id in (None, key.key_id)]
        return keys[0] if len(keys) == 1 else None

    async def _fetch(self) -> tuple[Discovery, list[jwt.PyJWK]]:
        issuer = self.settings.issuer
        try:
            reply = await self._web.send("GET", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
            found = msgspec.json.decode(reply.body, type=Discovery)
            addresses = filter(None, (found.jwks_uri, found.token_endpoint))
            if found.issuer != issuer or not all(url.startswith(("https:", issuer)) for url in addresses):
                raise UnavailableError("WRONG_ISSUER", "The provider names another issuer, or an address without TLS.")
            keys = jwt.PyJWKSet.from_json((await self._web.send("GET", found.jwks_uri)).body.decode()).keys
        except (msgspec.DecodeError, jwt.PyJWTError, ValueError):
            raise UnavailableError("NOT_A_PROVIDER", "The issuer serves no OIDC configuration and keys.") from None
        return found, [key for key in keys if key.algorithm_name in _ALGORITHMS and key.public_key_use != "enc"]


def _claim(claims: dict[str, Any], name: str) -> Any:
    """A name may hold dots itself, as a URL does, or lead into an object, as `realm_access.roles` does."""
    head, _, rest = name.partition(".")
    if name in claims or not isinstance(claims.get(head), dict):
        return claims.get(name)
    return _claim(claims[head], rest)
