"""What makes a vote sound, whether it comes from a file or through the API."""

from inbox_triage.arena.records import Vote
from inbox_triage.arena.voters import has_npi_check_digit
from inbox_triage.inbox.errors import InvalidInputError

LONGEST_NAME = 200
LONGEST_REASON = 2000
LONGEST_ANSWER = 200_000
MOST_YEARS = 80


def check_vote(vote: Vote) -> None:
    if vote.outcome is None:
        raise InvalidInputError("UNKNOWN_OUTCOME", "The outcome must be left (A), right (B), tie or neither.")
    if bool(vote.left) != bool(vote.right) or not (vote.left or vote.battle):
        raise InvalidInputError("MISSING_MODEL", "A vote needs a battle id, or the names of both models.")
    if vote.left and vote.left == vote.right:
        raise InvalidInputError("SAME_MODEL", "The two sides name the same model.")
    if not 0 <= (vote.voter.years_of_practice or 0) <= MOST_YEARS:
        raise InvalidInputError("INVALID_YEARS", f"Years of practice must be a number from 0 to {MOST_YEARS}.")
    if vote.voter.npi and not has_npi_check_digit(vote.voter.npi):
        raise InvalidInputError("INVALID_NPI", "The NPI is not ten digits with a right check digit.")
    if max(len(vote.left_text), len(vote.right_text)) > LONGEST_ANSWER:
        raise InvalidInputError("TOO_LONG", f"An answer holds at most {LONGEST_ANSWER:,} characters.")
    check_names(vote.left, vote.right, vote.battle, vote.request_id, vote.voter.id, vote.voter.specialty)
    check_reason(vote.reason)


def check_names(*names: str) -> None:
    """Names reach tables and terminals, so they hold no control characters."""
    if max(map(len, names)) > LONGEST_NAME or not "".join(names).isprintable():
        raise InvalidInputError("INVALID_NAME", f"A name or id is at most {LONGEST_NAME} printable characters.")


def check_reason(reason: str) -> None:
    if len(reason) > LONGEST_REASON:
        raise InvalidInputError("TOO_LONG", f"A reason holds at most {LONGEST_REASON:,} characters.")
