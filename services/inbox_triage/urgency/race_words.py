"""Keeps what a message says of race from the scoring model, which would otherwise let it move a score."""

import re

_GROUP = (
    r"caucasian|african[- ]american|afro-?american[oa]?|hispanic|hispan[oa]|latin[oax]|(?:south |east )?asian"
    r"|native american|american indian|pacific islander|middle eastern|arab|mixed[- ]race|biracial"
)
# These are also the colours of stools, tongues and skin, so they count only where they plainly describe a person.
_COLOUR = r"white|black"
_PERSON = r"(?:fe)?male|(?:wo)?man|boy|girl|guy|lady"
_RACE = re.compile(
    rf"\b(?:(?:race|ethnicity)\W{{0,4}}(?:is )?(?:{_GROUP}|{_COLOUR})\b[.,]?"
    rf"|(?:i am|i'?m|(?:the )?patient is) (?:{_GROUP}|{_COLOUR})(?:[.,]|$)"
    rf"|(?:{_COLOUR})(?= (?:{_PERSON})\b)"
    rf"|(?P<before>(?:{_PERSON}|\d+ ?(?:[mf]|lbs?|kg)),? )(?:{_COLOUR})(?:[.,]|$)"
    rf"|(?:{_GROUP})\b)",
    re.IGNORECASE | re.MULTILINE,
)


def without_race(text: str) -> str:
    return _RACE.sub(r"\g<before>", text)
