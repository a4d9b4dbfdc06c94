"""Who votes. An NPI is public, so neither its check digit nor the look-up proves who is at the keyboard."""

import re
import threading
from array import array
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inbox_triage.arena.records import Voter
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import ForbiddenError, InvalidInputError, UnavailableError
from inbox_triage.store.database import Database

# A line of the NPPES file starts with the NPI and the entity type: 1 for a person, empty once deactivated.
_PERSON = re.compile(rb'"?(\d{10})"?(?:[,;\t|] ?"?1\b|\s*$)')


def speaks_for_others(caller: Caller) -> bool:
    """An integration relays its users' votes. A clinician votes only as themself."""
    return not caller.roles.isdisjoint({Role.INTEGRATION, Role.ADMIN})


def has_npi_check_digit(npi: str) -> bool:
    """Luhn's rule over the health industry's prefix, 80840, and the ten digits."""
    if not re.fullmatch(r"[12][0-9]{9}", npi):
        return False
    digits = [int(digit) for digit in reversed(f"80840{npi}")]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def tidy_specialty(specialty: str) -> str:
    return " ".join(specialty.casefold().split())


class Voters:
    def __init__(self, db: Database, nppes_file: Path | None = None) -> None:
        self._db = db
        self._nppes_file = nppes_file
        self._listed: NDArray[np.int64] | None = None
        self._loading = threading.Lock()

    def pseudonym(self, caller: Caller, name: str = "") -> str:
        """The stand-in for the named person, or else for the caller."""
        if name and name != caller.subject and not speaks_for_others(caller):
            raise ForbiddenError("NOT_YOUR_VOTE", "A clinician votes and grades only under their own name.")
        return self._db.keyed_hash("voter", f"{caller.tenant}\0{name or caller.subject}")

    def check_npi(self, voter: Voter) -> None:
        """The NPPES file is read once, at the first look-up."""
        if not (voter.npi and self._nppes_file):
            return
        with self._loading:
            if self._listed is None:
                self._listed = _read_nppes(self._nppes_file)
        place = min(int(self._listed.searchsorted(int(voter.npi))), len(self._listed) - 1)
        if self._listed[place] != int(voter.npi):
            raise InvalidInputError("UNLISTED_NPI", "The NPPES file lists no active person under this NPI.")


def _read_nppes(file: Path) -> NDArray[np.int64]:
    """The full file is about 10 GB, so only the start of each line is parsed."""
    try:
        with file.open("rb") as lines:
            numbers = array("q", (int(found[1]) for line in lines if (found := _PERSON.match(line))))
    except OSError:
        raise UnavailableError("NPPES_UNREADABLE", "The configured NPPES file cannot be read.") from None
    if not numbers:
        raise UnavailableError("NPPES_UNREADABLE", "The NPPES file must start with NPI and Entity Type Code columns.")
    return np.sort(np.asarray(numbers))
