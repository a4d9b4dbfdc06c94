"""One set of sentence labels for each clinician and text."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.sentence_labels import sentence_labels as table


class Labelling(NamedTuple):
    """For each sentence: the clinician's label (empty for none), its length, and the model's weight."""

    labels: list[str]
    lengths: list[int]
    weights: list[float]


class SentenceLabelStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, tenant: str, content: str, author: str, labelling: Labelling, at: datetime) -> None:
        key, values = self._key(tenant, content, author), {"at": at, **labelling._asdict()}
        with self._db.transaction() as connection:
            connection.execute(
                insert(connection, table).on_conflict_do_update(index_elements=key, set_=values), key | values
            )

    def withdraw(self, tenant: str, content: str, author: str) -> None:
        key = self._key(tenant, content, author)
        with self._db.transaction() as connection:
            connection.execute(table.delete().filter_by(**key))

    def labels(self, tenant: str, content: str, author: str) -> list[str]:
        query = select(table.c.labels).filter_by(**self._key(tenant, content, author))
        with self._db.reading() as connection:
            return connection.scalar(query) or []

    def everything(self, tenant: str) -> list[tuple[str, str, Labelling]]:
        """The hashes of the content and the author with each labelling, oldest first."""
        with self._db.reading() as connection:
            rows = connection.execute(select(table).filter_by(tenant=tenant).order_by(table.c.at))
            return [(row.content, row.author, Labelling(row.labels, row.lengths, row.weights)) for row in rows]

    def _key(self, tenant: str, content: str, author: str) -> dict[str, str]:
        hashed = {"content": content, "author": author}
        return {"tenant": tenant} | {name: self._db.keyed_hash(f"label {name}", text) for name, text in hashed.items()}
