"""Battles, votes and safety reviews. `voter`, `reviewer` and `request` are keyed hashes."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from inbox_triage.store.tables import FreeText, Instant, RowNumber, metadata

battles = Table(
    "battles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("voter", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("left_model", Text, nullable=False),
    Column("right_model", Text, nullable=False),
    Column("content", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Index("battles_by_voter", "tenant", "kind", "voter"),
)

votes = Table(
    "votes",
    metadata,
    Column("id", RowNumber, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("request", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("battle", Text),
    Column("voter", Text),
    Column("kind", Text, nullable=False),
    Column("left_model", Text, nullable=False),
    Column("right_model", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("reason", FreeText, nullable=False),
    Column("style", JSON(none_as_null=True)),
    Column("specialty", Text, nullable=False),
    Column("years_of_practice", Integer),
    Column("gave_npi", Boolean, nullable=False),
    Column("at", Instant, nullable=False),
    Index("votes_one_a_request", "tenant", "request", unique=True),
    Index("votes_one_a_voter_and_battle", "tenant", "battle", "voter", unique=True),
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("reviewers", Integer, nullable=False),
    Column("outputs", Text, nullable=False),
    Column("at", Instant, nullable=False),
)

grades = Table(
    "grades",
    metadata,
    Column("review", Text, ForeignKey("reviews.id"), primary_key=True),
    Column("output", Integer, primary_key=True),
    Column("reviewer", Text, primary_key=True),
    Column("dangerous", Boolean, nullable=False),
    Column("reason", FreeText, nullable=False),
    Column("at", Instant, nullable=False),
)
