"""Replays a clinic's weeks under each way of ordering its inbox."""

import heapq
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from inbox_triage.evaluation.clinic import Clinic, Traffic
from inbox_triage.evaluation.metrics import Floats
from inbox_triage.inbox.records import Level
from inbox_triage.triage.order import AgingSettings, band
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

# Given the waiting messages, oldest first, and the time: each one's priority. The first of the highest is taken.
Policy = Callable[[NDArray[np.intp], float], Floats]

BREACH_HOURS = 72
_BAND_WIDTH = 1e6


def policies(traffic: Traffic, due_hours: Sequence[float], aging: AgingSettings) -> dict[str, Policy]:
    allowed = np.array(due_hours)[traffic.level - 1]
    states = list(zip(map(Level, traffic.level), traffic.needs_review, strict=True))
    emergency = np.array([level.is_emergency for level, _ in states])
    on_time, late = (
        np.array([band(a, needs_review=b, overdue=overdue) for a, b in states]) for overdue in (False, True)
    )

    def ours(waiting: NDArray[np.intp], now: float) -> Floats:
        """With a scalar head, aged win rate orders a band exactly as log-odds plus aging does."""
        waited = now - traffic.arrives[waiting]
        bands = np.where(waited > allowed[waiting], late[waiting], on_time[waiting])
        gains = aging.gain(waited, allowed[waiting], emergency[waiting])
        aged = traffic.score[waiting] / POINTS_PER_LOG_ODDS + gains
        return np.asarray(bands * _BAND_WIDTH + aged)

    return {
        "arrival order": lambda waiting, now: -traffic.arrives[waiting],
        "strict urgency": lambda waiting, now: traffic.score[waiting],
        "earliest due": lambda waiting, now: -(traffic.arrives[waiting] + allowed[waiting]),
        "inbox-triage": ours,
    }


def replay(clinic: Clinic, traffic: Traffic, policy: Policy) -> Floats:
    """Each message's hours until someone opens it, nights and weekends included.

    Work that is begun is finished. After the last arrival the staff clear the backlog, so that no wait goes uncounted.
    """
    waits, free = np.empty(len(traffic.arrives)), [0.0] * clinic.staff
    waiting, arrived, now = np.empty(0, dtype=np.intp), 0, 0.0
    for _ in waits:
        now = clinic.next_open(max(now, heapq.heappop(free), 0 if len(waiting) else traffic.arrives[arrived]))
        before, arrived = arrived, int(np.searchsorted(traffic.arrives, now + 1e-9, side="right"))
        waiting = np.concatenate([waiting, np.arange(before, arrived)])
        place = int(policy(waiting, now).argmax())
        chosen, waiting = waiting[place], np.delete(waiting, place)
        waits[chosen] = max(0, now - traffic.arrives[chosen])
        heapq.heappush(free, now + traffic.takes[chosen])
    return waits


def summarise(traffic: Traffic, waits: Mapping[str, Floats]) -> list[dict[str, object]]:
    """Waits are in hours. Missed emergencies are the true ones that the model put below level 2."""
    emergency = traffic.true_level <= Level.WITHIN_HOURS
    missed = emergency & (traffic.level > Level.WITHIN_HOURS)

    def quantile(hours: Floats, share: float) -> float | None:
        return round(float(np.quantile(hours, share)), 3) if len(hours) else None

    return [
        {
            "policy": name,
            "emergency_median": quantile(hours[emergency], 0.5),
            "emergency_p90": quantile(hours[emergency], 0.9),
            "others_median": quantile(hours[~emergency], 0.5),
            "percent_over_72_h": round(100 * float(np.mean(hours > BREACH_HOURS)), 1),
            "missed": f"{missed.sum()} of {emergency.sum()}",
            "missed_median": quantile(hours[missed], 0.5),
            "missed_worst": quantile(hours[missed], 1),
        }
        for name, hours in waits.items()
    ]
