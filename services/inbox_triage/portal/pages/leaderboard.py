"""The leaderboard, with its interval plot and heat map."""

import asyncio

from starlette.responses import Response

from inbox_triage.arena.leaderboard import MEAN
from inbox_triage.arena.records import BattleKind
from inbox_triage.arena.selection import Selection
from inbox_triage.portal.visit import Pages, Visit

pages = Pages()


@pages("ReadLeaderboard", "GET /arena/leaderboard")
async def leaderboard(visit: Visit) -> Response:
    kind = next((each for each in BattleKind if each == visit.text("kind")), None)
    board = await asyncio.to_thread(visit.parts.arena.votes.leaderboard, visit.caller.tenant, Selection(kind))
    ends = [end for entry in board.entries for end in (entry.rating_lower, entry.rating_upper) if end is not None]
    reach = max([1.0, *(abs(end - MEAN) for end in ends)])
    shares = {
        (pair.model, pair.opponent): ((pair.wins + pair.ties / 2) / met, met)
        for pair in board.head_to_head
        if (met := pair.wins + pair.losses + pair.ties)
    }
    return visit.render(
        "leaderboard", board=board, shares=shares, across=lambda rating: f"{50 + 48 * (rating - MEAN) / reach:.1f}%"
    )
