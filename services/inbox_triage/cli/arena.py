"""inbox-triage arena: the leaderboard and the votes behind it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from inbox_triage.cli import arena_battles, arena_reviews, arena_site, options
from inbox_triage.cli.arena_options import Format, Kind, Output, Tenant

app = typer.Typer()
arena = typer.Typer(help="Blind battles, the leaderboard, safety reviews and site models.", no_args_is_help=True)
app.add_typer(arena, name="arena")
arena.add_typer(arena_battles.app)
arena.add_typer(arena_reviews.app, name="review")
arena.add_typer(arena_site.app)

_VOTES_A_MESSAGE = 100


@arena.command()
def leaderboard(
    votes: Annotated[Path | None, typer.Option(metavar="FILE", help="Rate this file, with no database.")] = None,
    output: Output = Format.TABLE,
    kind: Annotated[Kind | None, typer.Option(help="By default, the kind with most votes.")] = None,
    specialty: Annotated[str, typer.Option(metavar="NAME", help="Only voters of this specialty.")] = "",
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Only votes from this time on.")] = None,
    before: Annotated[str | None, typer.Option(metavar="TIME", help="Only votes before this time.")] = None,
    style_control: Annotated[bool, typer.Option("--style-control", help="Allow for length and markup.")] = False,
    head_to_head: Annotated[bool, typer.Option("--head-to-head", help="Also print the matrix.")] = False,
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Rate models by Bradley-Terry, with 95% intervals."""
    from datetime import UTC

    from inbox_triage.arena.selection import rank_file
    from inbox_triage.cli import arena_output
    from inbox_triage.cli.output import print_json
    from inbox_triage.inbox.documents import read_file
    from inbox_triage.inbox.times import parse_time
    from inbox_triage.server import arena_messages as convert
    from inbox_triage.server.triage_messages import timestamp
    from inbox_triage_client.v1.arena_pb2 import BattleKind, GetLeaderboardRequest

    request = GetLeaderboardRequest(
        kind=BattleKind.Value(kind.proto if kind else "BATTLE_KIND_UNSPECIFIED"),
        specialty=specialty,
        start_time=timestamp(parse_time(since, UTC)) if since else None,
        end_time=timestamp(parse_time(before, UTC)) if before else None,
        style_control=style_control,
    )
    if votes:
        rated, problems = rank_file(read_file(votes), convert.to_selection(request))
        board = convert.from_leaderboard(rated)
        arena_output.print_problems(problems)
        if problems:
            board.notes.append(f"Rows of the file that were left out: {len(problems)}.")
    else:
        from inbox_triage.cli import arena_calls

        board = arena_calls.call("GetLeaderboard", request, server, tenant)
    if output is Format.JSON:
        print_json(board)
    else:
        arena_output.print_leaderboard(board, head_to_head=head_to_head)


@arena.command("import")
def import_votes(
    file: Annotated[Path, typer.Argument(help="CSV or JSON Lines with left, right and winner.")],
    batch: Annotated[str, typer.Option(metavar="NAME", help="Sets undated rows apart; default: the file's name.")] = "",
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Record a file's votes. Safe to repeat; exits with 1 if any row was left out."""
    from inbox_triage.arena.records import Problem
    from inbox_triage.arena.vote_file import read_votes, with_request_ids
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage.inbox.documents import read_file
    from inbox_triage.server.arena_messages import from_vote
    from inbox_triage_client.v1.arena_pb2 import StreamVotesRequest

    read, problems = read_votes(read_file(file))
    votes = [from_vote(vote) for _, vote in with_request_ids(read, batch or file.name)]
    stream = [
        StreamVotesRequest(votes=votes[at : at + _VOTES_A_MESSAGE]) for at in range(0, len(votes), _VOTES_A_MESSAGE)
    ]
    receipt = arena_calls.call("StreamVotes", stream, server, tenant)
    problems += [Problem(read[each.position - 1][0], each.reason, each.detail) for each in receipt.problems]
    arena_output.print_problems(sorted(problems))
    print(f"{receipt.recorded} recorded, {receipt.already_recorded} already recorded, {len(problems)} left out.")
    if problems:
        raise typer.Exit(1)


@arena.command()
def export(server: options.Server = None, tenant: Tenant = "default") -> None:
    """Print votes on messages, and overrides, as JSON Lines of training pairs. They hold patients' text."""
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage_client.v1.arena_pb2 import ListTrainingPairsRequest

    request = ListTrainingPairsRequest()
    while True:
        page = arena_calls.call("ListTrainingPairs", request, server, tenant)
        sys.stdout.buffer.writelines(map(arena_output.pair_line, page.pairs))
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
