import re
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from inbox_triage.server.settings import PREFIX, Settings

DOCS = Path(__file__).parents[2] / "docs"


def documented():
    for page in ("settings.md", "storage.md", "arena.md"):
        for prefix, rows in re.findall(
            r"^\| `(\w+)\.\.\.` \|.*\n((?:\|.*\n)+)", (DOCS / page).read_text(), re.MULTILINE
        ):
            for row in rows.splitlines():
                yield from (prefix + name for name in re.findall(r"`(\w+)`", row.split("|")[1]))


def settings():
    for name, field in Settings.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        group = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
        yield from (f"{name}__{inner}" for inner in group.model_fields) if group else [name]


def test_the_docs_list_every_setting_and_no_other():
    assert set(documented()) == {PREFIX + name.upper() for name in settings()}
