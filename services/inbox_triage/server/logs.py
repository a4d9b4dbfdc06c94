"""JSON logs on standard error, and optional traces. Neither ever holds patient text or an identifier."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import structlog

from inbox_triage.inbox.errors import UnavailableError


class _LibraryLog(logging.Handler):
    """Another library's message or traceback may quote a request, so only its place and kind are kept."""

    def emit(self, record: logging.LogRecord) -> None:
        kind = record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None
        place = f"{record.module}:{record.lineno}"
        structlog.get_logger().warning("library_warning", library=record.name, place=place, type=kind)


_LIBRARY_LOG = _LibraryLog(logging.WARNING)


def configure_logging(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    logging.getLogger().addHandler(_LIBRARY_LOG)


class Traces:
    """One span a call, sent by OTLP over HTTP. With no address it does nothing, and needs no OpenTelemetry."""

    def __init__(self, url: str) -> None:
        self._provider = None
        if not url:
            return
        try:
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor
        except ModuleNotFoundError:
            raise UnavailableError("MISSING_EXTRA", "Traces need: pip install 'inbox-triage[traces]'") from None
        self._provider = TracerProvider(resource=Resource.create({"service.name": "inbox-triage"}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=2)))

    @contextmanager
    def span(self, action: str, request_id: str, headers: Mapping[str, str]) -> Iterator[Callable[[str], None]]:
        """Yields a function that takes the outcome. Of the caller's headers only `traceparent` is followed."""
        if not self._provider:
            yield lambda outcome: None
            return
        from opentelemetry import propagate, trace

        parent = propagate.extract({"traceparent": headers.get("traceparent", "")})
        tracer = self._provider.get_tracer("inbox-triage")
        span = tracer.start_span(action, parent, trace.SpanKind.SERVER, {"request_id": request_id})

        def finish(outcome: str) -> None:
            span.set_attribute("outcome", outcome)
            span.set_status(trace.StatusCode.OK if outcome == "OK" else trace.StatusCode.ERROR)

        try:
            yield finish
        finally:
            span.end()

    def flush(self) -> None:
        if self._provider:
            self._provider.shutdown()
