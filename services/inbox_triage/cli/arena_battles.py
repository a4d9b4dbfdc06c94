"""inbox-triage arena battle, ask and vote."""

from pathlib import Path
from typing import Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.cli.arena_options import Format, Kind, Output, Person, Reason, Tenant

app = typer.Typer()

BattleId = Annotated[str, typer.Argument(help="The id that `battle` printed.")]


@app.command()
def battle(
    kind: Kind,
    inputs: Annotated[
        list[str], typer.Argument(metavar="FILE...|QUESTION", help="An inbox, or for answers a question.")
    ],
    voter: Person = "",
    profile: options.Profile = "generic",
    output: Output = Format.TABLE,
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Start a blind battle of two messages, two orders of an inbox, or two language models' answers."""
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage.cli.output import print_json
    from inbox_triage_client.v1.arena_pb2 import BattleKind, CreateBattleRequest

    request = CreateBattleRequest(kind=BattleKind.Value(kind.proto), voter_id=voter)
    if kind is Kind.ANSWERS:
        request.question = " ".join(inputs)
    else:
        request.messages.extend(arena_calls.patient_messages([Path(name) for name in inputs], profile))
    show = print_json if output is Format.JSON else arena_output.print_battle
    show(arena_calls.call("CreateBattle", request, server, tenant).battle)


@app.command()
def ask(
    battle_id: BattleId,
    question: str,
    output: Output = Format.TABLE,
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Put a further question to the two language models of a battle."""
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage.cli.output import print_json
    from inbox_triage_client.v1.arena_pb2 import ContinueBattleRequest

    request = ContinueBattleRequest(battle_id=battle_id, question=question)
    show = print_json if output is Format.JSON else arena_output.print_battle
    show(arena_calls.call("ContinueBattle", request, server, tenant).battle)


@app.command()
def vote(
    battle_id: BattleId,
    outcome: Annotated[str, typer.Argument(metavar="a|b|tie|neither")],
    reason: Reason = "",
    voter: Person = "",
    specialty: Annotated[str, typer.Option(metavar="NAME")] = "",
    years: Annotated[int | None, typer.Option(metavar="N", min=0, max=80, help="Years of practice.")] = None,
    npi: Annotated[str, typer.Option(metavar="NUMBER", help="Checked, but not proof of identity.")] = "",
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Vote on a battle, and learn which models it was."""
    from inbox_triage.arena.records import Vote, Voter
    from inbox_triage.arena.vote_file import outcome_of
    from inbox_triage.cli import arena_calls
    from inbox_triage.server.arena_messages import from_vote
    from inbox_triage_client.v1.arena_pb2 import SubmitVoteRequest

    cast = Vote(outcome_of(outcome), battle_id, voter=Voter(voter, specialty, years, npi), reason=reason)
    names = arena_calls.call("SubmitVote", SubmitVoteRequest(vote=from_vote(cast)), server, tenant)
    print(f"Recorded. A: {names.left_model}. B: {names.right_model}." if names.left_model else "Recorded.")
