"""Errors that callers may see. Their text names the cause and never quotes patient text or identifiers."""


class TriageError(Exception):
    """An expected failure. `reason` is a stable code for programs."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class InvalidInputError(TriageError):
    """The input is unusable as a whole."""


class TooLargeError(TriageError):
    """The input is past a stated limit."""


class NotFoundError(TriageError):
    """The thing asked for does not exist."""


class ConflictError(TriageError):
    """The present state forbids the request."""


class UnavailableError(TriageError):
    """A part that the request needs is down; a retry may work."""


class OverloadedError(TriageError):
    """There is no room for the request now; a later retry may work."""


class UnauthenticatedError(TriageError):
    """The caller gave no valid credentials."""


class ForbiddenError(TriageError):
    """The caller's roles do not allow the request."""
