"""Serves the portal's pages beside the API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.display import describe_span, one_line
from inbox_triage.inbox.errors import TooLargeError
from inbox_triage.inbox.marks import fingerprint
from inbox_triage.inbox.records import Level
from inbox_triage.portal import wording
from inbox_triage.portal.desk import Desk, ref
from inbox_triage.portal.pages import about, battles, frame, inbox, labels, leaderboard, reviews, thread, trial
from inbox_triage.portal.sources import FileSource, Source
from inbox_triage.portal.visit import NAME_COOKIE, Page, Visit
from inbox_triage.server.app import Listening, serving
from inbox_triage.server.pages import SIGN_OUT_PATH, page
from inbox_triage.server.parts import Parts
from inbox_triage.triage.marking import going_by

MAX_FORM_BYTES = 512 * 1024
_MODULES = (frame, inbox, thread, trial, battles, labels, reviews, leaderboard, about)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@asynccontextmanager
async def serving_with_portal(parts: Parts, source: Source | None) -> AsyncIterator[Listening]:
    """A file that cannot be read stops the start. An EHR that is down does not: it may come back."""
    desk = Desk(parts, source) if source else None
    if desk and isinstance(source, FileSource):
        await source.pull(desk.now())
    templates = _templates(parts)
    routes = [_route(each, parts, templates, desk) for module in _MODULES for each in module.pages.listed]
    async with serving(parts, routes) as listening, desk.running() if desk else nullcontext():
        yield listening


def _route(spec: Page, parts: Parts, templates: Environment, desk: Desk | None) -> Route:
    async def handler(request: Request, caller: Caller) -> Response:
        given = await _form(request) if spec.method == "POST" else request.query_params
        caller = going_by(caller, unquote(request.cookies.get(NAME_COOKIE, "")))
        own_desk = desk if desk and desk.tenant == caller.tenant else None
        return await spec.handler(Visit(parts, templates, request, caller, given, own_desk))

    guarded = page(parts, spec.name, spec.path, handler, *spec.roles, method=spec.method)

    async def endpoint(request: Request) -> Response:
        """A refusal is dressed as a page only here, after the audit trail and the metrics have seen it."""
        response: Response = await guarded.endpoint(request)
        if isinstance(response, PlainTextResponse) and "text/html" in request.headers.get("accept", ""):
            body = templates.get_template("problem.html").render(visit=None, problem=bytes(response.body).decode())
            kept = {name: value for name, value in response.headers.items() if not name.startswith("content-")}
            response = HTMLResponse(body, response.status_code, kept)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return Route(spec.path, endpoint, methods=[spec.method], name=spec.name)


async def _form(request: Request) -> QueryParams:
    body = await request.body()
    if len(body) > MAX_FORM_BYTES:
        raise TooLargeError("FORM_TOO_LARGE", f"A form holds at most {MAX_FORM_BYTES // 1024} KB.")
    return QueryParams(body)


def _templates(parts: Parts) -> Environment:
    settings = parts.settings
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(
        levels=list(Level),
        settings=settings,
        static=frame.static_address,
        sign_out_path=SIGN_OUT_PATH,
        review_reasons=wording.REVIEW_REASONS,
    )
    templates.filters.update(
        age_and_sex=wording.age_and_sex,
        content=wording.content,
        ehr_link=partial(wording.ehr_link, template=settings.portal.ehr_url),
        excerpt=wording.excerpt,
        fault=wording.fault,
        fingerprint=fingerprint,
        moment=partial(wording.moment, zone=settings.clock.zone),
        one_line=one_line,
        patient=wording.patient,
        ref=ref,
        span=describe_span,
    )
    return templates
