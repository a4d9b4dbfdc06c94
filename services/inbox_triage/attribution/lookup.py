"""Finds the item that someone asks about."""

from inbox_triage.inbox.errors import InvalidInputError, NotFoundError
from inbox_triage.triage.items import Item, SortedInbox


def find_item(inbox: SortedInbox, wanted: str) -> Item:
    """By its own id, else by the id of any message in its thread. An inbox of one item needs no id."""
    if not wanted:
        if len(inbox.items) != 1:
            raise InvalidInputError("ID_NEEDED", f"The inbox has {len(inbox.items)} open threads; give the id of one.")
        return inbox.items[0]
    found = [item for item in inbox.items if item.thread.id == wanted]
    found = found or [item for item in inbox.items if any(each.id == wanted for each in item.thread.messages)]
    if len(found) > 1:
        raise InvalidInputError("AMBIGUOUS_ID", "More than one thread has that id.")
    if found:
        return found[0]
    if reason := next((each.reason for each in inbox.excluded if each.id == wanted), None):
        raise NotFoundError("NOT_RANKED", f"That message has no rank: it is left out as {reason.replace('_', ' ')}.")
    raise NotFoundError("NO_SUCH_ITEM", "No thread or message has that id; `sort --format csv` lists the ids.")
