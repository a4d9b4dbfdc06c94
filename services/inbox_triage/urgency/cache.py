"""Results remembered by content, never by message id."""

import hashlib
import threading
from typing import Generic, TypeVar

from cachetools import LRUCache

Value = TypeVar("Value")


def content_key(*parts: str) -> bytes:
    """Pass the tenant as one part, so that no tenant can tell by timing what another has sorted."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(f"{len(part)}:{part}".encode(errors="surrogatepass"))
    return digest.digest()[:20]


class ContentCache(Generic[Value]):
    """Forgets the least recently used entry first. Safe to share between threads."""

    def __init__(self, entries: int) -> None:
        self._values: LRUCache[bytes, Value] = LRUCache(entries)
        self._lock = threading.Lock()

    def get(self, key: bytes) -> Value | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: bytes, value: Value) -> None:
        with self._lock:
            self._values[key] = value
