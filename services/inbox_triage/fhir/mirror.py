"""The part of a server's resources that the inbox needs, held in memory only."""

import asyncio
from collections.abc import Awaitable, Collection, Iterable, Sequence
from datetime import datetime

from inbox_triage.fhir.client import FhirClient, Query
from inbox_triage.fhir.entries import Contents, flatten
from inbox_triage.fhir.fields import Json, objects, string, strings
from inbox_triage.fhir.payloads import is_text
from inbox_triage.inbox.errors import TriageError, UnauthenticatedError, UnavailableError
from inbox_triage.inbox.records import InputWarning

_AT_ONCE = 4
_LONGEST_CHAIN = 50
_PAYLOADS = frozenset({"Binary", "DocumentReference", "Media"})
# What a resource points to that the reader will want: the paths, and the types that may be fetched from them.
_NEEDS: dict[str, list[tuple[tuple[str, ...], Collection[str]]]] = {
    "Communication": [
        (("partOf.reference", "inResponseTo.reference"), {"Communication"}),
        (("payload.contentReference.reference",), _PAYLOADS),
        (("sender.reference",), {"RelatedPerson"}),
    ],
    "MedicationRequest": [(("medicationReference.reference", "medication.reference.reference"), {"Medication"})],
    "MedicationStatement": [(("medicationReference.reference", "medication.reference.reference"), {"Medication"})],
}


class Mirror:
    """Only the message search is essential. Any other read may fail, with a warning: less is known, so more is open."""

    def __init__(self, client: FhirClient, made: datetime) -> None:
        self.made = made
        self.resources: dict[str, Json] = {}
        self.warnings: list[InputWarning] = []
        self.failures = 0
        self._client = client
        self._refused: dict[str, InputWarning] = {}
        self._searched: set[tuple[str, str, str]] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    def begin_pull(self) -> None:
        self.warnings, self.failures = list(self._refused.values()), 0

    def add(self, resources: Iterable[Json]) -> None:
        for resource in resources:
            kind = resource["resourceType"]
            key = f"{kind}/{string(resource, 'id') or hash(repr(resource))}"
            if kind == "Communication" and self.resources.get(key, resource) != resource:
                for address in self._needs(resource):  # an edit may keep the address of its Binary
                    if address.partition("/")[0] in _PAYLOADS:
                        self.resources.pop(address, None)
            photo = kind == "Binary" and not is_text(string(resource, "contentType"))
            self.resources[key] = resource | {"data": ""} if photo else resource

    def of_type(self, kind: str) -> list[Json]:
        return [resource for resource in self.resources.values() if resource["resourceType"] == kind]

    def contents(self) -> Contents:
        entries = [{"fullUrl": f"{self._client.base}/{key}", "resource": r} for key, r in self.resources.items()]
        return flatten(iter([("Bundle", {"resourceType": "Bundle", "entry": entries})]))

    async def search(self, kind: str, query: Query) -> list[Json] | None:
        """The matches, or None if the search failed."""
        query = list(query)
        name = f"{kind}?{query[0][0] if query else ''}"
        async with self._turns:
            if name in self._refused or self.failures >= _AT_ONCE:
                return None
            try:
                return await self._client.search(kind, query)
            except TriageError as error:
                self._failed(name, error)
                return None

    async def search_once(self, kind: str, name: str, values: Iterable[str], batch: int, query: Query = ()) -> None:
        """Search for each value that has not yet been searched for."""

        async def search(some: Sequence[str]) -> None:
            if (found := await self.search(kind, [(name, ",".join(some)), *query])) is not None:
                self.add(found)
                self._searched.update((kind, name, value) for value in some)

        new = [value for value in values if (kind, name, value) not in self._searched]
        await together(search(some) for some in batches(new, batch))

    def searched(self, kind: str, name: str) -> list[str]:
        return [value for k, n, value in self._searched if (k, n) == (kind, name)]

    async def read_missing(self, addresses: Iterable[str] = ()) -> None:
        """Read these, and whatever the resources here point to, round by round."""
        wanted, tried = set(addresses), set(self._refused)
        for _ in range(_LONGEST_CHAIN):
            wanted.update(address for resource in self.resources.values() for address in self._needs(resource))
            missing = wanted - self.resources.keys() - tried
            if not missing:
                return
            tried |= missing
            await together(self._read(address) for address in sorted(missing))

    def _needs(self, resource: Json) -> list[str]:
        needs = _NEEDS.get(resource["resourceType"], [])
        found = [(url, kinds) for paths, kinds in needs for url in strings(resource, *paths)]
        if resource["resourceType"] in ("Communication", "DocumentReference"):
            attachments = objects(resource, "payload.contentAttachment", "content.attachment")
            found += [(string(a, "url"), {"Binary"}) for a in attachments if is_text(string(a, "contentType"))]
        local = ((self._client.local_address(url), kinds) for url, kinds in found)
        return [address for address, kinds in local if address and address.partition("/")[0] in kinds]

    async def _read(self, address: str) -> None:
        async with self._turns:
            if self.failures < _AT_ONCE:
                try:
                    self.add([await self._client.read(address)])
                except TriageError as error:
                    self._failed(address, error)

    def _failed(self, name: str, error: TriageError) -> None:
        """A passing failure is tried again on the next pull, and a refusal on the next full refresh."""
        warning = InputWarning("FETCH_FAILED", "", str(error))
        self.warnings.append(warning)
        if isinstance(error, UnavailableError | UnauthenticatedError):
            self.failures += 1
        else:
            self._refused[name] = warning


def batches(values: Iterable[str], size: int) -> list[list[str]]:
    ordered = sorted(set(values))
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


async def together(jobs: Iterable[Awaitable[None]]) -> None:
    await asyncio.gather(*jobs)
