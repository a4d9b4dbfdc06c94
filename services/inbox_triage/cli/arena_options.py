"""Options that the arena's commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class Kind(StrEnum):
    MESSAGES = "messages"
    INBOXES = "inboxes"
    ANSWERS = "answers"

    @property
    def proto(self) -> str:
        return f"BATTLE_KIND_{self.name}"


Output = Annotated[Format, typer.Option("--format")]
Tenant = Annotated[str, typer.Option(metavar="NAME", help="Whose records, on the local store.")]
Person = Annotated[str, typer.Option(metavar="ID", help="Who is judging; by default, you.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why.")]
