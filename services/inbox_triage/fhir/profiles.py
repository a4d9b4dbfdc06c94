"""Vendor profiles, read from profiles.yaml, which explains each field."""

from functools import cache

import msgspec

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Level

_OTHER_NAMES = {"": "generic", "cerner": "oracle"}


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    draft_statuses: frozenset[str]
    retracted_statuses: frozenset[str]
    reply_statuses: frozenset[str]
    threaded_reply_statuses: frozenset[str]
    staff_senders: frozenset[str]
    system_senders: frozenset[str]
    automatic_codes: frozenset[str]
    not_work_codes: frozenset[str]
    time_fields: tuple[str, ...]
    priority_levels: dict[str, Level]
    state_extension: str
    handled_states: frozenset[str]
    empty_is_header: bool
    threads_by_part_of: bool
    has_tasks: bool
    priority_writable: bool
    finds_changes: bool
    since_parameter: str
    search_batch: int
    missing_types: frozenset[str]


@cache
def load_profile(name: str) -> Profile:
    profiles = load_rules("inbox_triage.fhir", "profiles.yaml")
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if name not in profiles:
        raise InvalidInputError("UNKNOWN_PROFILE", f"Unknown profile. Choose one of: {', '.join(profiles)}.")
    return msgspec.convert(profiles["generic"] | profiles[name], Profile)
