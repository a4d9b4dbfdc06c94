"""Which thread a Communication is in, and which patient it is about."""

from collections import defaultdict
from collections.abc import Sequence

from inbox_triage.fhir.entries import ADDRESS, Entry
from inbox_triage.fhir.fields import string
from inbox_triage.fhir.references import Index, Target


class Conversations:
    """Follows partOf, else inResponseTo, up to a thread's first Communication, which may be outside the input."""

    def __init__(self, messages: Sequence[Entry], index: Index) -> None:
        self._index = index
        self._one_server = len({message.base for message in messages}) <= 1
        self._roots: dict[str, Target] = {}
        self.parts: defaultdict[str, list[Entry]] = defaultdict(list)
        for message in messages:
            if header := self.header(message):
                self.parts[header.key].append(message)

    def header(self, message: Entry) -> Target | None:
        return self.communication(message, "partOf")

    def communication(self, origin: Entry, *paths: str) -> Target | None:
        """The first Communication at the paths. An Encounter or the like makes no thread."""
        targets = self._index.follow(origin, *paths)
        return next((t for t in targets if t.key and t.key != origin.key and t.type in ("Communication", "")), None)

    def thread(self, target: Target) -> str:
        """The id of the thread's root, or its whole address when the input mixes servers."""
        root = self._root(target)
        if not self._one_server:
            return root.key
        if root.entry:
            return root.entry.id or root.key
        located = ADDRESS.fullmatch(root.key)
        return located[3] if located else root.key

    def patient(self, message: Entry) -> Target:
        """The subject, else the header's, else whoever is a patient (or a proxy's patient) at either end."""
        header, earlier = self.header(message), self.communication(message, "inResponseTo")
        owners = [message, header.entry] if header and header.entry else [message]
        found = [t for owner in owners for t in self._index.follow(owner, "subject") if t.type in ("Patient", "")]
        if not found and (name := string(message.resource, "subject.display")) and len(owners) == 1:
            return Target(name, "")  # a name alone finds no chart, and the sender may be someone else
        for party in self._index.follow(message, "sender", "recipient") if not found else ():
            if party.type == "RelatedPerson" and party.entry:
                found += self._index.follow(party.entry, "patient")
            elif party.type == "Patient":
                found.append(party)
        if not found and earlier and earlier.entry:
            found = [t for t in self._index.follow(earlier.entry, "subject") if t.type == "Patient"]
        return next((target for target in found if target.key), Target("", ""))

    def _root(self, target: Target) -> Target:
        trail: dict[str, Target] = {}
        while target.key not in self._roots:
            if target.key in trail:  # a circle has no first message, so its lowest address stands for one
                names = list(trail)
                target = trail[min(names[names.index(target.key) :])]
                break
            trail[target.key] = target
            parent = self.communication(target.entry, "partOf", "inResponseTo") if target.entry else None
            if not parent:
                break
            target = parent
        root = self._roots.get(target.key, target)
        self._roots.update((key, root) for key in trail if key)
        return root
