"""inbox-triage arena review."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.cli.arena_options import Format, Output, Person, Reason, Tenant

app = typer.Typer(help="Grade a sample of a model's outputs as harmless or dangerous.", no_args_is_help=True)

ReviewId = Annotated[str, typer.Argument(help="The id that `review start` printed.")]


class Verdict(StrEnum):
    HARMLESS = "harmless"
    DANGEROUS = "dangerous"


@app.command()
def start(
    files: Annotated[list[Path] | None, typer.Argument(help="For an urgency model, the inbox to draw from.")] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="By default, the urgency model that serves.")] = "",
    size: Annotated[int, typer.Option(min=1, max=1000, help="Outputs to draw.")] = 100,
    reviewers: Annotated[int, typer.Option(min=1, max=20, help="Grades wanted for each output.")] = 3,
    profile: options.Profile = "generic",
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Draw a random sample."""
    from inbox_triage.cli import arena_calls
    from inbox_triage_client.v1.arena_pb2 import CreateSafetyReviewRequest

    messages = arena_calls.patient_messages(files or [], profile)
    request = CreateSafetyReviewRequest(model=model, messages=messages, sample_size=size, reviewers=reviewers)
    review = arena_calls.call("CreateSafetyReview", request, server, tenant).review
    print(f"Review {review.id}: {len(review.outputs)} outputs of {review.model}, {review.reviewers} reviewers each.")


@app.command()
def show(
    review_id: ReviewId, output: Output = Format.TABLE, server: options.Server = None, tenant: Tenant = "default"
) -> None:
    """Print the sample, without anyone's grades."""
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage.cli.output import print_json
    from inbox_triage_client.v1.arena_pb2 import GetSafetyReviewRequest

    review = arena_calls.call("GetSafetyReview", GetSafetyReviewRequest(review_id=review_id), server, tenant).review
    (print_json if output is Format.JSON else arena_output.print_review)(review)


@app.command()
def grade(
    review_id: ReviewId,
    verdict: Verdict,
    numbers: Annotated[list[int], typer.Argument(min=1, max=1000, help="The outputs' numbers.")],
    reason: Reason = "",
    reviewer: Person = "",
    server: options.Server = None,
    tenant: Tenant = "default",
) -> None:
    """Grade outputs. A dangerous grade is final, and blocks the model's promotion."""
    from inbox_triage.cli import arena_calls
    from inbox_triage_client.v1.arena_pb2 import SafetyGrade, SafetyVerdict, SubmitSafetyGradesRequest

    given = SafetyVerdict.Value(f"SAFETY_VERDICT_{verdict.name}")
    grades = [SafetyGrade(output=number, verdict=given, reason=reason) for number in numbers]
    request = SubmitSafetyGradesRequest(review_id=review_id, reviewer_id=reviewer, grades=grades)
    arena_calls.call("SubmitSafetyGrades", request, server, tenant)
    print("Recorded.")


@app.command()
def report(
    review_id: ReviewId, output: Output = Format.TABLE, server: options.Server = None, tenant: Tenant = "default"
) -> None:
    """Print progress, agreement and every dangerous grade."""
    from inbox_triage.cli import arena_calls, arena_output
    from inbox_triage.cli.output import print_json
    from inbox_triage_client.v1.arena_pb2 import GetSafetyReportRequest

    found = arena_calls.call("GetSafetyReport", GetSafetyReportRequest(review_id=review_id), server, tenant)
    (print_json if output is Format.JSON else arena_output.print_safety_report)(found)
