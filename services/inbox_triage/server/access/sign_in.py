"""The portal's sign-in: the authorization code flow with PKCE, and a signed cookie that any replica can read."""

import hashlib
import secrets
import time
from typing import Any

import httpx
import jwt
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import UnauthenticatedError
from inbox_triage.server.access.oidc import Provider

CALLBACK_PATH = "/auth/callback"
_SIGN_IN_SECONDS = 600


class SignIn:
    def __init__(self, provider: Provider) -> None:
        settings = provider.settings
        assert settings.portal_url and settings.session_secret
        self._provider = provider
        self._settings = settings
        self._home = settings.portal_url.rstrip("/")
        self._secret = jwt.Key.load(settings.session_secret.get_secret_value(), "HS256")
        self._secure = self._home.lower().startswith("https:")
        self._prefix = "__Host-triage-" if self._secure else "triage-"

    def caller(self, cookies: dict[str, str]) -> Caller:
        session = self._read(cookies, "session")
        return Caller(session["tenant"], session["sub"], frozenset(map(Role, session["roles"])), authenticated=True)

    async def start(self, request: Request) -> Response:
        """Send the browser to the provider. The page that it wanted stays in a cookie, out of the provider's sight."""
        state, nonce, verifier = secrets.token_hex(16), secrets.token_hex(16), secrets.token_urlsafe(48)
        query = {
            "response_type": "code",
            "client_id": self._settings.client_id,
            "redirect_uri": self._home + CALLBACK_PATH,
            "scope": self._settings.scope,
            "state": state,
            "nonce": nonce,
            "code_challenge": jwt.utils.base64url_encode(hashlib.sha256(verifier.encode()).digest()).decode(),
            "code_challenge_method": "S256",
        }
        url = httpx.URL((await self._provider.discovery()).authorization_endpoint).copy_merge_params(query)
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        response = RedirectResponse(str(url), 303)
        pending = {"state": state, "nonce": nonce, "verifier": verifier, "wanted": wanted}
        self._write(response, "sign-in", pending, _SIGN_IN_SECONDS)
        return response

    async def finish(self, request: Request) -> tuple[Caller, Response]:
        pending, query = self._read(request.cookies, "sign-in"), request.query_params
        if query.get("state") != pending["state"] or "code" not in query:
            raise UnauthenticatedError("SIGN_IN_FAILED", "The sign-in was refused or is stale. Open the portal again.")
        form = {"code": query["code"], "redirect_uri": self._home + CALLBACK_PATH, "code_verifier": pending["verifier"]}
        claims = await self._provider.claims(await self._provider.redeem(form), self._settings.client_id)
        if claims.get("nonce") != pending["nonce"]:
            raise UnauthenticatedError("SIGN_IN_FAILED", "The provider's token belongs to another sign-in.")
        caller = self._provider.caller(claims)
        response = RedirectResponse(self._home + pending["wanted"], 303)
        session = {"tenant": caller.tenant, "sub": caller.subject, "roles": sorted(caller.roles)}
        self._write(response, "session", session, self._settings.session_minutes * 60)
        self._forget(response, "sign-in")
        return caller, response

    def end(self, response: Response) -> None:
        self._forget(response, "session")

    def _write(self, response: Response, name: str, content: dict[str, Any], seconds: int) -> None:
        value = jwt.encode({**content, "aud": name, "exp": int(time.time()) + seconds}, self._secret, "HS256")
        response.set_cookie(self._prefix + name, value, secure=self._secure, httponly=True, samesite="lax")

    def _read(self, cookies: dict[str, str], name: str) -> dict[str, Any]:
        try:
            return jwt.decode(cookies.get(self._prefix + name, ""), self._secret, ["HS256"], audience=name)
        except jwt.PyJWTError:
            raise UnauthenticatedError("NOT_SIGNED_IN", "Sign in, or send a bearer token.") from None

    def _forget(self, response: Response, name: str) -> None:
        response.delete_cookie(self._prefix + name, secure=self._secure, httponly=True)
