"""Prometheus metrics. No label ever holds patient text or an identifier."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from inbox_triage.inbox.records import Level
from inbox_triage.triage.items import SortedInbox

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_SIZES = (1, 3, 10, 30, 100, 300, 1000, 5000)
_SCORES = tuple(range(10, 100, 10))
_RECENT_MINUTES = 5


class _RecentPeak:
    """The highest value of the last few minutes, so that a quiet inbox cannot hide the one sorted just before it."""

    def __init__(self, gauge: Gauge) -> None:
        self._peaks: dict[int, float] = {}
        gauge.set_function(lambda: max(self._recent().values(), default=0))

    def note(self, value: float) -> None:
        peaks, minute = self._recent(), int(time.monotonic() // 60)
        self._peaks = peaks | {minute: max(value, peaks.get(minute, 0))}

    def _recent(self) -> dict[int, float]:
        now = time.monotonic() // 60
        return {minute: peak for minute, peak in self._peaks.items() if now - minute <= _RECENT_MINUTES}


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = self.counter("requests", "Calls received, over gRPC and HTTP.", "method")
        self.errors = self.counter("errors", "Calls that failed, by gRPC status.", "method", "code")
        self.request_seconds = self.histogram("request_seconds", "Time to answer a call.", _SECONDS, "method")
        self.stage_seconds = self.histogram("stage_seconds", "Time in each stage of a sort.", _SECONDS, "stage")
        self._batch = self.histogram("batch_size", "Threads whose pairs were compared in one call.", _SIZES)
        self._hits = self.counter("cache_hits", "Texts whose score was already known.")
        self._misses = self.counter("cache_misses", "Texts that the encoder had to read.")
        self._items = self.counter("items", "Items returned, by level.", "level")
        self._overdue = self.counter("overdue_items", "Items returned that were past their due time.")
        self._review = self.counter("needs_review_items", "Items returned that a person must review.")
        self._degraded = self.counter("degraded", "Sorts that went on without a part.")
        self._faults = self.counter("faults", "Failures of a part during a sort, by reason.", "reason")
        self._scores = self.histogram("score", "The model's score of each item returned.", _SCORES)
        waits = self.gauge(
            "oldest_emergency_seconds", "The longest wait of an open emergency in a recent sort.", "level"
        )
        self._emergency_waits = {level: _RecentPeak(waits.labels(level.value)) for level in Level if level.is_emergency}
        self._overdue_now = _RecentPeak(self.gauge("overdue_now", "The most overdue items in one recent sort."))
        for level in Level:
            self._items.labels(level.value)
        for reason in ("TRITON_UNAVAILABLE", "TRITON_TIMEOUT", "STORE_UNAVAILABLE"):
            self._faults.labels(reason)  # from zero, so that a rate sees the first one

    def counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace="inbox_triage", registry=self.registry)

    def gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, labels, namespace="inbox_triage", registry=self.registry)

    def histogram(self, name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
        return Histogram(name, meaning, labels, namespace="inbox_triage", registry=self.registry, buckets=buckets)

    def record_sort(self, inbox: SortedInbox) -> None:
        effort = inbox.effort
        for stage, seconds in effort.seconds.items():
            self.stage_seconds.labels(stage).observe(seconds)
        self._batch.observe(len(inbox.items))
        self._hits.inc(effort.cases - effort.encoded)
        self._misses.inc(effort.encoded)
        for level in Level:
            self._items.labels(level.value).inc(sum(item.assessment.level is level for item in inbox.items))
        for item in inbox.items:
            if item.assessment.model_score is not None:
                self._scores.observe(item.assessment.model_score)
        for level, peak in self._emergency_waits.items():
            since = [item.thread.waiting_since for item in inbox.items if item.assessment.level is level]
            peak.note((inbox.as_of - min(since, default=inbox.as_of)).total_seconds())
        overdue = sum(item.overdue for item in inbox.items)
        self._overdue.inc(overdue)
        self._overdue_now.note(overdue)
        self._review.inc(sum(item.assessment.needs_review for item in inbox.items))
        self._degraded.inc(inbox.degraded)
        for reason in effort.faults:
            self._faults.labels(reason).inc()
