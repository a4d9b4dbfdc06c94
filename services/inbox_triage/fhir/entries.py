"""Documents to a flat list of resources, each with its address and its place in the input."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from inbox_triage.fhir.fields import Json, objects, string, strings
from inbox_triage.inbox.documents import PREAMBLE, BrokenLine, check_size, decode_json_values, decode_text
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import InputWarning

ADDRESS = re.compile(r"(?:(https?://.+)/)?([A-Z][A-Za-z]+)/([^/?#]+)(?:/_history/[^/]*)?/?")
"""A FHIR address: the server's base if it is absolute, the type, and the id."""

_RESOURCE_TYPE = re.compile(rb'"resourceType"\s*:')
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?" + PREAMBLE.encode() + rb"[\[{]")
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!A-Za-z]")


@dataclass(eq=False, slots=True)
class Entry:
    """`path` says where the resource stood, for warnings. `base` is its server, when the input names one."""

    resource: Json
    type: str
    path: str
    id: str = ""
    full_url: str = ""
    base: str = ""
    container: "Entry | None" = None

    @property
    def key(self) -> str:
        """The resource's address, which tells it from one with the same id on another server."""
        if self.container:
            return f"{self.container.key or self.container.path}#{self.id}"
        if self.id:
            return address(self.base, self.type, self.id)
        identifier = next(iter(objects(self.resource, "identifier")), None)
        return self.full_url or identifier_key(string(identifier, "system"), string(identifier, "value"))


@dataclass(slots=True)
class Contents:
    """`broken` holds the path and raw text of what is not a resource but may be a message."""

    entries: list[Entry] = field(default_factory=list)
    broken: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[InputWarning] = field(default_factory=list)


def address(base: str, resource_type: str, resource_id: str) -> str:
    return f"{base}/{resource_type}/{resource_id}" if base else f"{resource_type}/{resource_id}"


def identifier_key(system: str, value: str) -> str:
    return f"{system}|{value}" if value else ""


def is_fhir(data: bytes) -> bool:
    """Whether a file is for the FHIR reader. XML is, so that its refusal can say what to send."""
    return bool(_XML_START.match(data) or (_JSON_START.match(data) and _RESOURCE_TYPE.search(data)))


def decode_documents(documents: Sequence[bytes]) -> Iterator[tuple[str, Any]]:
    """Yield each JSON value with its path. A document that is not JSON at all fails the request."""
    check_size(sum(map(len, documents)))
    for number, document in enumerate(documents):
        if _XML_START.match(document):
            raise InvalidInputError("XML_NOT_SUPPORTED", "This is XML. Send FHIR JSON (ask for _format=json).")
        if not document.strip():
            continue  # a bulk export has an empty file for a type with no resources
        found = decode_json_values(decode_text(document))
        prefix = f"document[{number}] " if len(documents) > 1 else ""
        for line, value in found:
            yield (f"{prefix}line {line} " if len(found) > 1 else prefix), value


def flatten(values: Iterator[tuple[str, Any]]) -> Contents:
    contents = Contents()
    bundles: list[tuple[str, Json]] = []
    for prefix, value in values:
        _collect(
            value, prefix + ("Bundle" if string(value, "resourceType") == "Bundle" else "resource"), contents, bundles
        )
    if not contents.entries and not bundles:
        raise InvalidInputError("NOT_FHIR", "No FHIR resource was found. Send a Bundle, one resource or NDJSON.")
    contents.warnings += _paging_warnings(bundles)
    bases = {entry.base for entry in contents.entries} - {""}
    if len(bases) == 1:  # with one server in the input, a resource that names none is from that server too
        for entry in contents.entries:
            entry.base = next(iter(bases))
    return contents


def _collect(value: Any, path: str, contents: Contents, bundles: list[tuple[str, Json]], full_url: str = "") -> None:
    if isinstance(value, list):
        for index, element in enumerate(value):
            _collect(element, f"{path}[{index}]", contents, bundles)
        return
    kind = _type_of(value)
    if kind == "Bundle":
        bundles.append((path, value))
        entries = value.get("entry") or []
        for index, entry in enumerate(entries if isinstance(entries, list) else [entries]):
            resource = entry.get("resource", entry) if isinstance(entry, dict) else entry
            _collect(resource, f"{path}.entry[{index}]", contents, bundles, string(entry, "fullUrl"))
    elif kind == "OperationOutcome":
        grave = {"error", "fatal"} & set(strings(value, "issue.severity"))
        detail = "The server reported an error, so messages may be missing." if grave else "The server sent a notice."
        contents.warnings.append(InputWarning("OPERATION_OUTCOME", path, detail))
        contents.entries.append(Entry(value, kind, path))
    elif kind:
        contents.entries += _with_contained(value, kind, path, full_url)
    else:
        contents.warnings.append(InputWarning("BAD_ENTRY", path, "This is not a FHIR resource in valid JSON."))
        if isinstance(value, BrokenLine) and re.search(r'"Communication"|"payload"|"contentString"', value):
            contents.broken.append((path, str(value)))


def _type_of(value: Any) -> str:
    if not isinstance(value, dict):
        return ""
    kind = string(value, "resourceType")
    if kind.lower() == "communication" or (not kind and "payload" in value):
        return "Communication"
    return kind or ("Bundle" if "entry" in value else "")


def _with_contained(resource: Json, kind: str, path: str, full_url: str) -> list[Entry]:
    if kind == "Communication" and (
        objects(resource, "payload.content") or string(resource, "sender.resourceType", "subject.resourceType")
    ):
        raise InvalidInputError(
            "AIDBOX_NATIVE_FORMAT", "This is Aidbox's own format. Send FHIR JSON, from the server's /fhir endpoint."
        )
    located = ADDRESS.fullmatch(full_url)
    own_id = resource.get("id")
    own_id = str(own_id).strip() if type(own_id) in (str, int) else ""
    entry = Entry(resource, kind, path, own_id, full_url, (located[1] or "") if located else "")
    return [entry] + [
        Entry(inner, _type_of(inner), f"{path}.contained[{index}]", string(inner, "id"), "", entry.base, entry)
        for index, inner in enumerate(objects(resource, "contained"))
    ]


def _paging_warnings(bundles: list[tuple[str, Json]]) -> Iterator[InputWarning]:
    def links(bundle: Json, relation: str) -> set[str]:
        return {string(link, "url") for link in objects(bundle, "link") if string(link, "relation") == relation}

    supplied = {url for _, bundle in bundles for url in links(bundle, "self")}
    for path, bundle in bundles:
        if links(bundle, "next") - supplied:
            yield InputWarning("MORE_PAGES", path, "The search has a next page; its messages may be missing here.")
