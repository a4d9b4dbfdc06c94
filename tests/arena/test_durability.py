import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select
from tests.arena.running import arena_process, numbered_votes

from inbox_triage.store.database import Database
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.arena import votes
from inbox_triage_client import ServiceError
from inbox_triage_client.arena import ArenaClient

STREAM = 300


def stored(db):
    with db.reading() as connection:
        return sorted(map(int, connection.scalars(select(votes.c.reason))))


def vote_until(crash, address):
    """Three senders stream votes, and `crash` strikes among them. Returns the numbers acknowledged, and all sent."""
    starts, sent, acknowledged, under_way = itertools.count(0, STREAM), [], [], threading.Event()

    def send():
        with ArenaClient(address) as client, pytest.raises(ServiceError):
            for start in starts:
                numbers = range(start, start + STREAM)
                sent.extend(numbers)
                assert client.stream_votes(numbered_votes(numbers)).recorded == STREAM
                acknowledged.extend(numbers)
                if len(acknowledged) >= 4 * STREAM:
                    under_way.set()

    with ThreadPoolExecutor(3) as pool:
        senders = [pool.submit(send) for _ in range(3)]
        under_way.wait(60)
        time.sleep(0.03)
        crash()
    for sender in senders:
        sender.result()
    assert 4 * STREAM <= len(acknowledged) < len(sent)
    return acknowledged, sent


def assert_none_lost_or_doubled(db, address, acknowledged, sent):
    survivors = stored(db)
    assert set(acknowledged) <= set(survivors)
    with ArenaClient(address) as client:
        receipt = client.stream_votes(numbered_votes(sent))
    assert (receipt.already_recorded, list(receipt.problems)) == (len(survivors), [])
    assert stored(db) == sorted(sent)


def test_kill_9_during_ingestion_loses_no_acknowledged_vote_and_doubles_none(store_settings, db):
    with arena_process(store_settings) as (server, address):
        acknowledged, sent = vote_until(server.kill, address)
    with arena_process(store_settings) as (_, address):
        assert_none_lost_or_doubled(db, address, acknowledged, sent)


def test_neither_does_a_crash_of_postgresql(postgres, tmp_path):
    settings = StoreSettings(url=postgres.new_database(), data_dir=tmp_path)
    with arena_process(settings) as (_, address):
        acknowledged, sent = vote_until(postgres.stop, address)
        postgres.start()
        assert_none_lost_or_doubled(Database(settings), address, acknowledged, sent)
