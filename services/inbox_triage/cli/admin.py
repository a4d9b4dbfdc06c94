"""inbox-triage admin."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli.sort import Format
from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import InvalidInputError, TriageError

if TYPE_CHECKING:
    from inbox_triage.server.access.keys import KeyFile
    from inbox_triage.server.parts import Parts

app, admin, keys = typer.Typer(), typer.Typer(no_args_is_help=True), typer.Typer(no_args_is_help=True)
app.add_typer(admin, name="admin", help="API keys, the audit trail, retention, backup and restore.")
admin.add_typer(keys, name="keys", help="API keys, kept as hashes in the file INBOX_TRIAGE_AUTH__KEYS_FILE.")

Tenant = Annotated[str, typer.Option(metavar="NAME")]
Time = Annotated[str | None, typer.Option(metavar="TIME")]
_CENTURY = 36_500


@keys.command("add")
def add_key(
    name: Annotated[str, typer.Argument(help="Who holds the key; the audit trail and marks show it.")],
    role: Annotated[list[Role], typer.Option(help="Repeat it for several roles.")],
    tenant: Tenant = "default",
    days: Annotated[int | None, typer.Option(min=1, max=_CENTURY, help="Let the key expire after this long.")] = None,
) -> None:
    """Make a key and print it, once."""
    with _audited(f"AddKey:{name}", tenant) as parts:
        expires = datetime.now(UTC).replace(microsecond=0) + timedelta(days=days) if days else None
        print(_key_file(parts).add(name, tenant, role, expires))


@keys.command("revoke")
def revoke_key(name: str, tenant: Tenant = "default") -> None:
    """End a key. Running servers refuse it from its next call."""
    with _audited(f"RevokeKey:{name}", tenant) as parts:
        _key_file(parts).revoke(name, tenant)


@keys.command("list")
def list_keys() -> None:
    """Every tenant's keys, without their secrets."""
    rows = [
        [key.tenant, key.name, " ".join(key.roles), key.expires.isoformat() if key.expires else "never"]
        for key in _key_file(_parts()).by_hash().values()
    ]
    _print_rows(["tenant", "name", "roles", "expires"], rows, Format.TABLE)


@admin.command()
def audit(
    tenant: Tenant = "default",
    subject: Annotated[str, typer.Option(metavar="NAME", help="Only this person or key.")] = "",
    action: Annotated[str, typer.Option(metavar="NAME", help="Only this action, like SortInbox.")] = "",
    request_id: Annotated[str, typer.Option(metavar="UUID")] = "",
    since: Time = None,
    before: Time = None,
    thread: Annotated[
        tuple[str, str, str] | None, typer.Option(metavar="SOURCE PATIENT ID", help="Only calls about this thread.")
    ] = None,
    body: Annotated[
        typer.FileBinaryRead | None, typer.Option("--input", help="Only calls whose body was exactly this file.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 100,
    output: Annotated[Format, typer.Option("--format", help="JSON (one record a line) and CSV have every field.")] = (
        Format.TABLE
    ),
) -> None:
    """Who did what, newest first."""
    import msgspec

    from inbox_triage.inbox.marks import ThreadKey
    from inbox_triage.inbox.times import parse_time
    from inbox_triage.store.audit import AuditTrail, Event, Search

    with _audited("ReadAudit", tenant) as parts:
        start, end = (parse_time(time, parts.settings.clock.zone) if time else None for time in (since, before))
        key = ThreadKey(*thread) if thread else None
        search = Search(tenant, subject, action, request_id, start, end, key, body.read() if body else None)
        events = list(AuditTrail(parts.db).find(search, limit))
    if output is Format.JSON:
        typer.echo(msgspec.json.Encoder().encode_lines(events), nl=False)
    else:
        fields = list(Event.__struct_fields__) if output is Format.CSV else ["at", "subject", "action", "outcome"]
        records = [msgspec.to_builtins(event) | {"threads": " ".join(event.threads)} for event in events]
        _print_rows(fields, [[record[field] for field in fields] for record in records], output)
    if len(events) == limit:
        typer.echo(f"These are the newest {limit}; --limit shows more.", err=True)


@admin.command()
def prune(
    tenant: Tenant = "default",
    audit_days: Annotated[int | None, typer.Option(max=_CENTURY, help="Delete older audit records.")] = None,
    text_days: Annotated[int | None, typer.Option(min=1, max=_CENTURY, help="Erase older patient text.")] = None,
) -> None:
    """Apply a retention period. Nothing is deleted unless this is run."""
    from inbox_triage.store import upkeep

    if audit_days is None and text_days is None:
        raise InvalidInputError("NO_RETENTION", "Give --audit-days, --text-days or both.")
    if audit_days is not None:
        with _audited(f"PruneAudit:{audit_days}d", tenant) as parts:
            print(f"Audit records deleted: {upkeep.prune_audit(parts.db, tenant, audit_days)}")
    if text_days is not None:
        with _audited(f"EraseText:{text_days}d", tenant) as parts:
            print(f"Rows cleared of text: {upkeep.erase_text(parts.db, tenant, text_days)}")


@admin.command()
def backup(folder: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Copy every tenant's data and the site's models, while the service runs."""
    from inbox_triage.store import upkeep

    with _audited("Backup") as parts:
        print(f"Rows backed up: {upkeep.back_up(parts.db, folder)}")


@admin.command()
def restore(folder: Annotated[Path, typer.Argument(help="Made by `admin backup`.")]) -> None:
    """Fill an empty database from a backup, before any server uses it."""
    from inbox_triage.server.settings import load_settings
    from inbox_triage.store import upkeep

    with _file_errors():
        rows = upkeep.restore(folder, load_settings().store)
    with _audited("Restore"):
        print(f"Rows restored: {rows}")


def _parts() -> "Parts":
    from inbox_triage.server.parts import Parts
    from inbox_triage.server.settings import load_settings

    return Parts(load_settings())


def _key_file(parts: "Parts") -> "KeyFile":
    from inbox_triage.server.access.keys import KeyFile

    if not parts.settings.auth.keys_file:
        raise InvalidInputError("NO_KEYS_FILE", "Set INBOX_TRIAGE_AUTH__KEYS_FILE, here and for the server.")
    return KeyFile(parts.settings.auth.keys_file)


@contextmanager
def _audited(action: str, tenant: str = "default") -> Iterator["Parts"]:
    from inbox_triage.server.auditor import Auditor

    parts = _parts()
    auditor = parts.shared(Auditor)
    with closing(parts.db), _file_errors():
        auditor.spool.forward()
        yield parts
        auditor.record_command(tenant, action)


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TriageError(
            "FILE_ERROR", f"{error.filename or 'A file'}: {error.strerror or 'cannot be copied'}."
        ) from None


def _print_rows(fields: list[str], rows: list[list[str]], output: Format) -> None:
    import csv
    import sys

    from inbox_triage.cli.output import print_table
    from inbox_triage.inbox.display import one_line, spreadsheet_text

    if output is Format.CSV:
        csv.writer(sys.stdout).writerows([fields, *(map(spreadsheet_text, row) for row in rows)])
    elif rows:
        print_table(fields, [list(map(one_line, row)) for row in rows])
    else:
        print("There are none.")
