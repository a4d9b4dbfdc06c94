"""Blind battles, and votes on them."""

import asyncio
import random

from starlette.responses import Response

from inbox_triage.arena.battles import MOST_MESSAGES
from inbox_triage.arena.records import Outcome, Vote
from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, NotFoundError
from inbox_triage.portal.visit import Pages, Visit, go_to
from inbox_triage.urgency.case import Case

# As many as a person can compare at a glance.
_INBOX_LENGTH = 7

pages = Pages()


async def waiting_cases(visit: Visit) -> list[Case]:
    """Oldest first."""
    items = sorted((await visit.snapshot()).lists.inbox.items, key=lambda item: item.thread.waiting_since)
    return [item.assessment.reading.whole for item in items]


@pages("JudgeMessages", "GET /arena/messages", Role.CLINICIAN)
async def messages(visit: Visit) -> Response:
    try:
        battle = await visit.parts.arena.battles.of_messages(visit.caller, (await waiting_cases(visit))[:MOST_MESSAGES])
    except (ConflictError, InvalidInputError, NotFoundError) as error:
        return visit.render("battle", kind="messages", battle=None, problem=str(error))
    return visit.render("battle", kind="messages", battle=battle)


@pages("JudgeInboxes", "GET /arena/inboxes", Role.CLINICIAN)
async def inboxes(visit: Visit) -> Response:
    try:
        cases = await waiting_cases(visit)
        chosen = sorted(random.sample(range(len(cases)), min(len(cases), _INBOX_LENGTH)))
        battle = await visit.parts.arena.battles.of_inboxes(visit.caller, [cases[place] for place in chosen])
    except (ConflictError, InvalidInputError, NotFoundError) as error:
        return visit.render("battle", kind="inboxes", battle=None, problem=str(error))
    return visit.render("battle", kind="inboxes", battle=battle)


@pages("JudgeAnswers", "GET /arena/answers", Role.CLINICIAN)
async def answers(visit: Visit) -> Response:
    battle = await visit.parts.arena.battles.get(visit.caller, visit.text("battle")) if visit.text("battle") else None
    return visit.render("battle", kind="answers", battle=battle, problem="")


@pages("AskModels", "POST /arena/answers", Role.CLINICIAN)
async def ask(visit: Visit) -> Response:
    battles, question = visit.parts.arena.battles, visit.text("question")
    if begun := visit.text("battle"):
        battle = await battles.follow_up(visit.caller, begun, question)
    else:
        battle = await battles.of_answers(visit.caller, question)
    return go_to("/arena/answers", battle=battle.id)


@pages("VoteInPortal", "POST /arena/votes", Role.CLINICIAN)
async def vote(visit: Visit) -> Response:
    """The next battle of the same kind follows, under the names of the models just judged."""
    arena, outcome = visit.parts.arena, next((each for each in Outcome if each == visit.text("outcome")), None)
    battle = await arena.battles.get(visit.caller, visit.text("battle"))
    names = await asyncio.to_thread(
        arena.votes.cast, visit.caller, Vote(outcome, battle.id, reason=visit.text("reason"))
    )
    return go_to(f"/arena/{battle.kind}", voted=outcome, a=names.left, b=names.right)
