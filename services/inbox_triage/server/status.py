"""The one place where errors become gRPC and HTTP statuses."""

import traceback
from typing import NamedTuple

import structlog
from grpc import StatusCode

from inbox_triage.inbox import errors

DOMAIN = "inbox-triage"


class DeadlineError(errors.TriageError):
    """The call outlasted the server's own deadline."""


_STATUSES = {
    DeadlineError: (StatusCode.DEADLINE_EXCEEDED, 504),
    errors.InvalidInputError: (StatusCode.INVALID_ARGUMENT, 400),
    errors.TooLargeError: (StatusCode.INVALID_ARGUMENT, 413),
    errors.NotFoundError: (StatusCode.NOT_FOUND, 404),
    errors.ConflictError: (StatusCode.FAILED_PRECONDITION, 409),
    errors.UnavailableError: (StatusCode.UNAVAILABLE, 503),
    errors.OverloadedError: (StatusCode.RESOURCE_EXHAUSTED, 429),
    errors.UnauthenticatedError: (StatusCode.UNAUTHENTICATED, 401),
    errors.ForbiddenError: (StatusCode.PERMISSION_DENIED, 403),
}


class Failure(NamedTuple):
    code: StatusCode
    http_status: int
    reason: str
    message: str


def failure(error: Exception) -> Failure:
    """An unexpected error's text may quote a patient, so only its type and place are logged, and nothing is sent."""
    for kind, (code, http_status) in _STATUSES.items():
        if isinstance(error, kind):
            return Failure(code, http_status, error.reason, str(error))
    places = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    structlog.get_logger().error("unexpected_error", type=type(error).__name__, places=places)
    return Failure(StatusCode.INTERNAL, 500, "INTERNAL", "The service failed. Its log has the place.")
