"""The outbox of alerts, which outlives a restart."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from sqlalchemy import select

from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.alerts import alerts

_KEYS_A_QUERY = 500


class AlertStore:
    """One tenant's alerts about one server. Every method blocks, and raises UnavailableError without a database."""

    def __init__(self, database: Database, tenant: str, source: str) -> None:
        self._database = database
        self._tenant = tenant
        self._source = source

    def first_noted(self, keys: Iterable[str]) -> dict[str, datetime]:
        wanted, found = list(keys), {}
        with self._database.reading() as connection:
            for start in range(0, len(wanted), _KEYS_A_QUERY):
                some = alerts.c.key.in_(wanted[start : start + _KEYS_A_QUERY])
                for row in connection.execute(select(alerts).where(alerts.c.tenant == self._tenant, some)):
                    found[row.key] = row.at
        return found

    def note(self, bodies: Mapping[str, str | None], at: datetime) -> None:
        """Note each key once, all or none. A key with a body waits for delivery."""
        owner = {"tenant": self._tenant, "source": self._source, "at": at}
        if rows := [owner | {"key": key, "body": body} for key, body in bodies.items()]:
            with self._database.transaction() as connection:
                connection.execute(insert(connection, alerts).on_conflict_do_nothing(), rows)

    def waiting(self) -> dict[str, str]:
        """The bodies not yet delivered, by key, oldest first."""
        mine = (alerts.c.tenant == self._tenant, alerts.c.source == self._source, alerts.c.body.is_not(None))
        with self._database.reading() as connection:
            rows = connection.execute(select(alerts).where(*mine).order_by(alerts.c.at, alerts.c.key))
            return {row.key: row.body for row in rows}

    def delivered(self, key: str, at: datetime) -> None:
        this = alerts.update().where(alerts.c.tenant == self._tenant, alerts.c.key == key)
        with self._database.transaction() as connection:
            connection.execute(this.values(body=None, delivered_at=at))
