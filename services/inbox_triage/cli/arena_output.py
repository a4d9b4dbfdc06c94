"""The arena's answers on a terminal. Names, messages and answers are always text, never markup or escape codes."""

import sys
from collections.abc import Iterable

import msgspec

from inbox_triage.arena.records import Problem
from inbox_triage.arena.registry import TuningReport
from inbox_triage.cli.output import print_table
from inbox_triage.inbox.display import one_line
from inbox_triage_client.v1 import arena_pb2 as pb

_QUESTIONS = {
    pb.BATTLE_KIND_MESSAGES: "Which message is more urgent?",
    pb.BATTLE_KIND_INBOXES: "Which order is better?",
    pb.BATTLE_KIND_ANSWERS: "Which answered better?",
}


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print(f"Line {problem.position}: {problem.detail}", file=sys.stderr)


def print_leaderboard(board: pb.GetLeaderboardResponse, *, head_to_head: bool) -> None:
    rows: list[list[str]] = []
    for place, entry in enumerate(board.entries, 1):
        first = next(index for index, other in enumerate(board.entries) if other.group == entry.group)
        if first and first == place - 1:
            rows.append(["", f"(group {entry.group})" if entry.group else "(not rated)"])
        rows.append([str(place - first) if entry.group else "", entry.model, *_figures(entry)])
    headings = ["#", "Model", "Rating", "95%", "Elo", "Win", "Lose", "Battles", "Neither", "p next"]
    print_table(headings, rows, figures=(0, *range(2, len(headings))))
    if head_to_head:
        _print_matrix(board)
    styles = [
        [each.feature, f"{each.coefficient:+.3f}", f"{each.lower:+.3f} to {each.upper:+.3f}"] for each in board.style
    ]
    print_table(["Style", "Log-odds", "95%"], styles, figures=(1, 2))
    kind = pb.BattleKind.Name(board.kind).removeprefix("BATTLE_KIND_").lower()
    print(f"{board.votes:,} votes on {kind}{'; intervals are clustered by voter' if board.clustered_by_voter else ''}.")
    for note in board.notes:
        print(one_line(note))


def print_battle(battle: pb.Battle) -> None:
    sides = [[_message(left), _message(right)] for left, right in zip(battle.left, battle.right, strict=True)]
    print_table(["A", "B"], sides, lines=True)
    for turn in battle.turns:
        print(one_line(turn.question))
        print_table(["A", "B"], [[turn.left, turn.right]])
    print(f"{_QUESTIONS[battle.kind]} inbox-triage arena vote {battle.id} a|b|tie|neither")


def print_review(review: pb.SafetyReview) -> None:
    rows = [[str(output.number), _message(output.input), output.answer] for output in review.outputs]
    print_table(["#", "Input", review.model], rows, figures=(0,), lines=True)
    print(f"inbox-triage arena review grade {review.id} harmless|dangerous NUMBER...")


def print_safety_report(report: pb.GetSafetyReportResponse) -> None:
    state = "DANGEROUS" if report.dangerous else "passed" if report.passed else "not finished"
    print(f"{report.model}: {state}. {report.fully_graded} of {report.outputs} outputs are fully graded.")
    if report.HasField("agreement"):
        kappa = f"{report.kappa:.2f}" if report.HasField("kappa") else "undefined, since every grade is the same"
        print(f"Reviewers agree {report.agreement:.1%} of the time; Fleiss's kappa is {kappa}.")
    for grade in report.dangerous:
        print(f"Output {grade.output} is dangerous. {one_line(grade.reason)}".strip())


def print_tuning(report: TuningReport) -> None:
    print(f"{report.name}, tuned on {report.pairs} votes and {report.overrides} overrides:")
    rows = [[each.name, str(each.cases), f"{each.current:.1%}", f"{each.tuned:.1%}"] for each in report.measures]
    print_table(["", "Cases", "Current", report.name], rows, figures=(1, 2, 3))
    if report.falls:
        print("Emergency recall fell, so it cannot be promoted.")


def pair_line(pair: pb.TrainingPair) -> bytes:
    """The columns that `inbox-triage train` reads."""
    row: dict[str, object] = {}
    for side, message, level in (
        ("chosen", pair.chosen, pair.chosen_level),
        ("rejected", pair.rejected, pair.rejected_level),
    ):
        row[side] = {"text": message.text, "chart": list(message.chart_facts)}
        if level:
            row[f"{side}_level"] = level
    row |= {"voter" if field.name == "id" else field.name: value for field, value in pair.voter.ListFields()}
    return msgspec.json.encode(row) + b"\n"


def _figures(entry: pb.LeaderboardEntry) -> list[str]:
    counts = [str(entry.battles), str(entry.neither)]
    if not entry.HasField("rating"):
        return [*[""] * 5, *counts]
    p_value = "<0.001" if entry.p_value_against_next < 0.001 else f"{entry.p_value_against_next:.3f}"
    return [
        f"{entry.rating:.0f}{'?' if entry.provisional else ''}",
        f"±{entry.rating_upper - entry.rating:.0f}",
        f"{entry.elo:.0f}",
        f"{entry.win_rate:.0%}",
        f"{entry.lose_rate:.0%}",
        *counts,
        p_value if entry.HasField("p_value_against_next") else "",
    ]


def _print_matrix(board: pb.GetLeaderboardResponse) -> None:
    """Plain lines, since a table would be squeezed to the terminal's width."""
    cells = {(each.model, each.opponent): f"{each.wins}-{each.losses}-{each.ties}" for each in board.head_to_head}
    names = [entry.model for entry in board.entries]
    width = max(map(len, cells.values()), default=0) + 2
    print("Wins-losses-ties of the row against the column:")
    print(" " * 3 + "".join(f"{number:>{width}}" for number in range(1, len(names) + 1)))
    for number, name in enumerate(names, 1):
        print(
            f"{number:>3}" + "".join(f"{cells.get((name, other), '.'):>{width}}" for other in names), "", one_line(name)
        )
    print()


def _message(message: pb.ArenaMessage) -> str:
    return f"{message.text}\nChart: {'; '.join(message.chart_facts)}" if message.chart_facts else message.text
