"""A sorted inbox as a table, CSV or JSON."""

import csv
import sys
from collections import Counter
from datetime import UTC, datetime

from inbox_triage.cli.output import console, print_json
from inbox_triage.inbox.display import describe_span, one_line, spreadsheet_text
from inbox_triage.inbox.records import Level
from inbox_triage_client.v1 import triage_pb2 as pb

_STYLES = {1: "bold white on red", 2: "bold red", 3: "yellow", 5: "dim", 6: "dim"}
_PREVIEW_CHARS, _MOST_WARNINGS = 160, 10


def print_inbox(response: pb.SortInboxResponse, form: str, *, full: bool) -> None:
    """A table needs a response that was asked for with `full`, since it shows the text."""
    if form == "json":
        print_json(response)
    else:
        (_print_table if form == "table" else _print_csv)(response, full=full)
        _print_notes(response)


def _print_table(response: pb.SortInboxResponse, *, full: bool) -> None:
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    as_of = response.as_of.ToDatetime(UTC)
    fixed = [Column(name, no_wrap=True) for name in ("#", "Level", "Waited", "Due")]
    table = Table(*fixed, Column("Patient", max_width=18), Column("Message", overflow="fold"), box=box.SIMPLE_HEAD)
    table.pad_edge = table.show_edge = False
    for rank, item in enumerate(response.items, 1):
        message = Text(one_line(item.text, None if full else _PREVIEW_CHARS) or "(no text)")
        for note, style in _notes(item, full):
            message.append(f"\n{one_line(note)}", style)
        table.add_row(
            str(rank),
            Text(f"{item.level} {Level(item.level).label}", _STYLES.get(item.level, "")),
            describe_span(as_of - item.waiting_since.ToDatetime(UTC)),
            Text(_due(item, as_of), "bold" if item.overdue else ""),
            Text(one_line(item.patient_name or item.patient or item.id)),
            message,
        )
    if response.items:
        console().print(table)
    counts = {
        "open": len(response.items),
        "at level 1 or 2": sum(Level(item.level).is_emergency for item in response.items),
        "to review": sum(item.needs_review for item in response.items),
        "overdue": sum(item.overdue for item in response.items),
    }
    console().print(Text("\n" + ", ".join(f"{count} {name}" for name, count in counts.items()) + "."))


def _print_csv(response: pb.SortInboxResponse, *, full: bool) -> None:
    """One row an item, then one for each excluded message, so that the file accounts for every message."""
    columns = "rank id message_ids patient level score win_rate priority waiting_since due_time overdue needs_review"
    names = [*columns.split(), "red_flags", "excluded", *(("text", "chart_facts") if full else ())]
    rows: list[dict[str, object]] = [
        {
            **{name: getattr(item, name, "") for name in names},
            "rank": rank,
            "message_ids": "; ".join(item.message_ids),
            "waiting_since": item.waiting_since.ToJsonString(),
            "due_time": item.due_time.ToJsonString(),
            "red_flags": "; ".join(flag.label for flag in item.red_flags),
            "chart_facts": "; ".join(item.chart_facts),
        }
        for rank, item in enumerate(response.items, 1)
    ]
    rows += [{"id": each.id, "message_ids": each.id, "excluded": _reason(each)} for each in response.excluded]
    writer = csv.DictWriter(sys.stdout, names, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({k: spreadsheet_text(v) if isinstance(v, str) else v for k, v in row.items()} for row in rows)


def _print_notes(response: pb.SortInboxResponse) -> None:
    """What JSON carries in its own fields, on standard error."""
    notes = [f"Warning: {f'{w.path}: ' if w.path else ''}{w.detail}" for w in response.warnings[:_MOST_WARNINGS]]
    if len(response.warnings) > _MOST_WARNINGS:
        notes.append(f"{len(response.warnings) - _MOST_WARNINGS} more warnings; --format json lists them all.")
    if left_out := Counter(map(_reason, response.excluded)):
        notes.append(f"Not listed: {', '.join(f'{count} {reason}' for reason, count in left_out.items())}.")
    if response.degraded:
        notes.append(f"DEGRADED: sorted without a part ({', '.join(response.degraded_reasons)}).")
    for note in notes:
        print(one_line(note), file=sys.stderr)


def _notes(item: pb.InboxItem, full: bool) -> list[tuple[str, str]]:
    notes = [(f'! {flag.label}: "{flag.quote}"', "red") for flag in item.red_flags]
    if item.needs_review:
        reasons = (_in_words(pb.ReviewReason.Name(reason)) for reason in item.review_reasons)
        notes.append((f"? Needs review: {', '.join(reasons)}", "bold magenta"))
    if item.deceased:
        notes.append(("! The chart says that this patient has died.", "bold"))
    if full and item.chart_facts:
        notes.append((f"Chart: {'; '.join(item.chart_facts)}", "dim"))
    return notes


def _due(item: pb.InboxItem, as_of: datetime) -> str:
    if item.level == Level.EMERGENCY:
        return "NOW"
    return "OVERDUE" if item.overdue else f"in {describe_span(item.due_time.ToDatetime(UTC) - as_of)}"


def _reason(excluded: pb.ExcludedMessage) -> str:
    return _in_words(pb.ExclusionReason.Name(excluded.reason))


def _in_words(enum_name: str) -> str:
    return enum_name.partition("_REASON_")[2].lower().replace("_", " ")
