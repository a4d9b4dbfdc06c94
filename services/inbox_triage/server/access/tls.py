"""TLS for both listeners, and the rule that nothing is served off this machine without it."""

import ssl

import grpc

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.access.settings import TlsSettings
from inbox_triage.server.settings import PREFIX, Settings
from inbox_triage.server.web_guard import LOOPBACK_HOSTS


def check_exposure(settings: Settings) -> None:
    if settings.host in LOOPBACK_HOSTS and not settings.tls.behind_proxy:
        return
    needs = []
    if not (settings.tls.cert_file or settings.tls.behind_proxy):
        needs.append(
            f"TLS: set {PREFIX}TLS__CERT_FILE and {PREFIX}TLS__KEY_FILE, "
            f"or {PREFIX}TLS__BEHIND_PROXY=true if a proxy in front ends TLS."
        )
    if not settings.authenticates:
        needs.append(
            f"authentication: set {PREFIX}AUTH__KEYS_FILE (see `inbox-triage admin keys`), "
            f"or {PREFIX}OIDC__ISSUER and {PREFIX}OIDC__AUDIENCE."
        )
    if needs:
        raise InvalidInputError("NOT_SECURED", f"To serve other machines it needs {' It also needs '.join(needs)}")


def https_context(tls: TlsSettings) -> ssl.SSLContext | None:
    if not tls.cert_file:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(tls.cert_file, tls.key_file, password="")
        if tls.client_ca_file:
            context.load_verify_locations(tls.client_ca_file)
            context.verify_mode = ssl.CERT_REQUIRED
    except OSError:
        advice = "must be readable PEM, and the key must match the certificate and have no password"
        raise InvalidInputError("INVALID_SETTING", f"The {PREFIX}TLS__* files {advice}.") from None
    return context


def grpc_credentials(tls: TlsSettings) -> grpc.ServerCredentials | None:
    if not (tls.cert_file and tls.key_file):
        return None
    clients = tls.client_ca_file.read_bytes() if tls.client_ca_file else None
    return grpc.ssl_server_credentials(
        [(tls.key_file.read_bytes(), tls.cert_file.read_bytes())], clients, bool(clients)
    )
