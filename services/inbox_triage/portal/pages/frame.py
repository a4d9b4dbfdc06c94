"""What every page shares: its files, the visitor's name, and the watch for new emergencies."""

import hashlib
import mimetypes
import re
from functools import cache
from importlib.resources import files
from urllib.parse import quote

from starlette.responses import JSONResponse, Response

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import NotFoundError
from inbox_triage.portal.visit import NAME_COOKIE, Pages, Visit, go_to
from inbox_triage.portal.wording import content
from inbox_triage.triage.items import Item
from inbox_triage.triage.marking import going_by

pages = Pages()


@cache
def _static_files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in files("inbox_triage.portal").joinpath("static").iterdir()}


@cache
def static_address(name: str) -> str:
    return f"/static/{name}?v={hashlib.sha256(_static_files()[name]).hexdigest()[:8]}"


@pages("ReadStaticFile", "GET /static/{name}")
async def static_file(visit: Visit) -> Response:
    if (name := visit.path("name")) not in _static_files():
        raise NotFoundError("NO_SUCH_FILE", "There is no such file.")
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(_static_files()[name], headers=headers, media_type=mimetypes.guess_type(name)[0])


@pages("SetName", "POST /name")
async def set_name(visit: Visit) -> Response:
    back = visit.text("back")
    return remember_name(visit, go_to(back if re.fullmatch(r"(/[\w-]+)+", back) else "/"))


def remember_name(visit: Visit, response: Response) -> Response:
    """Until the browser closes, since a clinic's computers are shared."""
    name = going_by(Caller(), visit.text("name")).subject
    response.set_cookie(NAME_COOKIE, quote(name, safe=""), httponly=True, samesite="lax")
    return response


@pages("WatchInbox", "GET /pulse", Role.CLINICIAN)
async def pulse(visit: Visit) -> Response:
    """An emergency's `sign` changes when it gets a new message or level, so that it is announced again."""
    snapshot = await visit.desk.snapshot() if visit.desk else None
    if not (snapshot and visit.desk):
        return JSONResponse({"emergencies": None, "thread": "", "stale": False})
    emergencies = [
        {"ref": ref, "sign": f"{ref}-{item.assessment.level}-{content(item.thread)}", "level": level.label}
        for ref, item in snapshot.waiting.items()
        if (level := item.assessment.level).is_emergency
    ]
    watched = (snapshot.follow_up if visit.text("follow_up") else snapshot.waiting).get(visit.text("ref"))
    state = thread_state(watched) if watched else ""
    return JSONResponse({"emergencies": emergencies, "thread": state, "stale": bool(visit.desk.trouble)})


def thread_state(item: Item) -> str:
    """Changes with anything that the reader of a thread must be told of."""
    each = item.assessment
    state = (content(item.thread), len(item.thread.messages), each.level, each.claim and each.claim.author)
    return hashlib.sha256(repr(state).encode()).hexdigest()[:12]
