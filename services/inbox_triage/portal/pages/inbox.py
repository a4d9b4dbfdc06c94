"""The inbox: its views, filters and search."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import Response

from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.records import Thread
from inbox_triage.portal.desk import Snapshot, ref
from inbox_triage.portal.visit import Pages, Visit
from inbox_triage.server.attribution_service import explainer
from inbox_triage.triage.items import Item
from inbox_triage.urgency.mentions import fold

FIRST_ROWS = 100

pages = Pages()


class View(NamedTuple):
    name: str
    items: list[Item]


@pages("ReadInbox", "GET /", Role.CLINICIAN)
@pages("RefreshInbox", "POST /", Role.CLINICIAN)
async def inbox(visit: Visit) -> Response:
    """The page refreshes and searches by POST, which keeps a patient's name out of addresses and their logs."""
    snapshot = await visit.desk.snapshot() if visit.desk else None
    return await asyncio.to_thread(_page, visit, snapshot) if snapshot else visit.render("no_inbox")


def _page(visit: Visit, snapshot: Snapshot) -> Response:
    lists, matches = snapshot.lists, _matcher(visit.text("pool"), visit.text("search"))
    everything, show = lists.inbox.items, visit.text("show")
    views = _views([item for item in everything if matches(item.thread)], visit.caller.subject)
    views["follow-up"] = View("Follow-up", [item for item in lists.follow_up if matches(item.thread)])
    show = show if show in (*views, "handled") else "all"
    items = views[show].items if show in views else []
    if by_arrival := visit.text("order") == "arrival":
        items = sorted(items, key=lambda item: item.thread.waiting_since)
    in_sight, first = {id(item) for item in items}, items if visit.text("every_row") else items[:FIRST_ROWS]
    sentences = visit.parts.shared(explainer)
    return visit.render(
        "inbox",
        snapshot=snapshot,
        views=views,
        show=show,
        by_arrival=by_arrival,
        rows=[(item, sentences.known_deciding_sentence(item, visit.caller.tenant)) for item in first],
        more=len(items) - len(first),
        handled=[each for each in lists.handled if matches(each.thread)],
        just_handled=next((each for each in lists.handled if ref(each.thread) == visit.text("handled")), None),
        pools=sorted({item.thread.latest.pool for item in everything} - {""} | {visit.text("pool")} - {""}),
        out_of_sight=sum(item.assessment.level.is_emergency and id(item) not in in_sight for item in everything),
    )


def _views(items: list[Item], me: str) -> dict[str, View]:
    return {
        "all": View("Waiting", items),
        "emergencies": View("Emergencies", [item for item in items if item.assessment.level.is_emergency]),
        "review": View("Needs review", [item for item in items if item.assessment.needs_review]),
        "overdue": View("Overdue", [item for item in items if item.overdue]),
        "mine": View("Mine", [item for item in items if (claim := item.assessment.claim) and claim.author == me]),
    }


def _matcher(pool: str, search: str) -> Callable[[Thread], bool]:
    """Every word must be somewhere in the patient's name, key, chart or conversation, in any case or accent."""
    words = fold(search).split()

    def matches(thread: Thread) -> bool:
        latest = thread.latest
        if pool and latest.pool != pool:
            return False
        texts = (each.text for group in (thread.messages, latest.chart.facts) for each in group)
        searched = fold(" ".join((latest.patient_name, latest.patient, *texts))) if words else ""
        return all(word in searched for word in words)

    return matches
