"""Resolves references within the input. Nothing is ever fetched, and an ambiguous reference resolves to nothing."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import parse_qs

from inbox_triage.fhir.entries import ADDRESS, Entry, address, identifier_key
from inbox_triage.fhir.fields import Json, objects, string, time_at

_IDENTIFIED = frozenset({"Patient", "RelatedPerson", "Practitioner", "PractitionerRole", "Communication", "Device"})


class Target(NamedTuple):
    """What a reference points to. `entry` is None when the input does not hold it; `type` may be unknown."""

    key: str
    type: str
    entry: Entry | None = None


class Index:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_address: dict[str, Entry] = {}
        self._contained: dict[tuple[Entry, str], Entry] = {}
        self._by_identifier: defaultdict[str, set[str]] = defaultdict(set)
        self._people: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self._resolved: dict[tuple[str, str], Target] = {}
        for entry in entries:
            self._add(entry)

    def is_current(self, entry: Entry) -> bool:
        """False for a repeat, or an older version, of a resource."""
        return self._by_address.get(entry.key, entry) is entry

    def is_disputed(self, patient: str) -> bool:
        """Whether Patients who differ in birth date or sex claim one address."""
        return len(self._people.get(patient, ())) > 1

    def follow(self, origin: Entry, *paths: str) -> list[Target]:
        """The targets of the references at the paths."""
        targets = (self.resolve(origin, reference) for reference in objects(origin.resource, *paths))
        return [target for target in targets if target]

    def resolve(self, origin: Entry, reference: Json) -> Target | None:
        url = string(reference, "reference")
        declared = string(reference, "type").rpartition("/")[2]
        if url.startswith("#"):
            container = origin.container or origin
            entry = container if url == "#" else self._contained.get((container, url[1:]))
            return Target(entry.key, entry.type, entry) if entry else None
        if url:
            if (origin.base, url) not in self._resolved:
                self._resolved[origin.base, url] = self._by_url(origin.base, url)
            target = self._resolved[origin.base, url]
            return target if target.type else target._replace(type=declared)
        if key := identifier_key(string(reference, "identifier.system"), string(reference, "identifier.value")):
            return self._identified(origin.base, declared, key)
        return Target("", declared) if declared else None

    def _add(self, entry: Entry) -> None:
        if entry.container:
            self._contained[entry.container, entry.id] = entry
            return
        key = entry.key
        for name in {key, entry.full_url} - {""}:
            rival = self._by_address.setdefault(name, entry)
            if rival is not entry and _version(entry) > _version(rival):
                self._by_address[name] = entry
            if entry.type == "Patient":
                self._people[name].add((string(entry.resource, "birthDate"), string(entry.resource, "gender")))
        if key and entry.type in _IDENTIFIED:
            for identifier in objects(entry.resource, "identifier"):
                self._by_identifier[identifier_key(string(identifier, "system"), string(identifier, "value"))].add(key)

    def _by_url(self, base: str, url: str) -> Target:
        kind = ""
        if located := ADDRESS.fullmatch(url):
            kind, url = located[2], address(located[1] or base, located[2], located[3])
        elif "?" in url:
            path, _, query = url.partition("?")
            server, _, kind = path.rpartition("/")
            terms = parse_qs(query)
            if list(terms) == ["identifier"] and server in ("", base):
                token = terms["identifier"][0]
                return self._identified(base, kind, token if "|" in token else f"|{token}")
        entry = self._by_address.get(url)
        if entry and not self.is_disputed(url):
            entry = self._by_address[entry.key]
            return Target(entry.key, entry.type, entry)
        return Target(url, kind or (entry.type if entry else ""))

    def _identified(self, base: str, kind: str, key: str) -> Target:
        """An identifier with no system means something only on its own server."""
        found = [self._by_address[name] for name in self._by_identifier.get(key, ())]
        found = [e for e in found if kind in ("", e.type) and (e.base == base or not key.startswith("|"))]
        found = [entry for entry in found if entry.base == base] or found
        if len(found) == 1:
            return Target(found[0].key, found[0].type, found[0])
        if found:
            self._people[key] |= {(entry.key, "") for entry in found}
        return Target(key, kind)


def _version(entry: Entry) -> tuple[datetime, str]:
    """The newest version wins; between equals, the content decides, so that the order of the input does not."""
    return time_at(entry.resource, UTC, "meta.lastUpdated") or datetime.min.replace(tzinfo=UTC), repr(entry.resource)
