from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from inbox_triage.arena.records import BattleKind, Outcome, Receipt, Vote, Voter
from inbox_triage.arena.selection import Selection
from inbox_triage.arena.vote_file import read_votes, with_request_ids
from inbox_triage.arena.voters import Voters, has_npi_check_digit
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import ConflictError, ForbiddenError, InvalidInputError
from inbox_triage.store.database import Database
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.arena import votes

NPI = "1234567893"
VOTE = Vote(Outcome.LEFT, "battle-1", "request-1", Voter("dr-lee", "Cardiology", 12, NPI), left="a", right="b")


def counted(box, tenant="default", **selection):
    return box.leaderboard(tenant, Selection(**selection)).votes


def test_a_retry_changes_nothing_and_a_reused_id_is_refused(box):
    assert box.cast(Caller(), VOTE) == box.cast(Caller(), VOTE) == ("a", "b")
    with pytest.raises(ConflictError, match="different vote"):
        box.cast(Caller(), replace(VOTE, outcome=Outcome.RIGHT))
    box.cast(Caller("other"), VOTE)
    assert (counted(box), counted(box, "other"), counted(box, "third")) == (1, 1, 0)


def test_a_voter_has_one_vote_on_a_battle_even_in_a_race(box):
    def vote(n):
        return box.ingest(Caller(), [(1, replace(VOTE, request_id=f"request-{n}"))])

    with ThreadPoolExecutor(5) as pool:
        receipts = list(pool.map(vote, range(5)))
    assert sum(receipt.recorded for receipt in receipts) == counted(box) == 1
    assert [problem.reason for receipt in receipts for problem in receipt.problems] == ["ALREADY_VOTED"] * 4


def test_every_vote_of_a_batch_is_accounted_for(box):
    unnamed = replace(VOTE, request_id="", battle="battle-2")
    batch = [VOTE, VOTE, replace(VOTE, outcome=None), Vote(Outcome.TIE, "nosuchbattle"), unnamed, unnamed]
    receipt = box.ingest(Caller(), list(enumerate([*batch, replace(unnamed, outcome=Outcome.TIE)], 1)))
    assert (receipt.recorded, receipt.already_recorded) == (2, 2)
    assert [problem[:2] for problem in receipt.problems] == [
        (3, "UNKNOWN_OUTCOME"),
        (4, "UNKNOWN_BATTLE"),
        (7, "ALREADY_VOTED"),
    ]


def test_a_mended_and_grown_file_adds_only_what_is_new(box):
    def imported(rows, batch="march.csv"):
        return box.ingest(Caller(), with_request_ids(read_votes(b"left,right,winner\n" + rows).votes, batch))

    assert imported(b"a,b,left\na,b,lfet\na,b,left\na,b,tie\n") == Receipt(3, 0)
    assert imported(b"a,b,left\na,b,left\na,b,left\na,b,tie\nb,a,left\n") == Receipt(2, 3)
    assert imported(b"a,b,left\n", batch="april.csv") == Receipt(1, 0)


def test_neither_a_voters_id_nor_their_npi_is_stored(box, db):
    box.cast(Caller(), replace(VOTE, request_id="dr-lee-1", reason="clear\0"))
    with db.reading() as connection:
        row = connection.execute(select(votes)).one()
    assert "dr-lee" not in str(row)
    assert NPI not in str(row)
    assert (row.specialty, row.years_of_practice, row.gave_npi) == ("cardiology", 12, True)


def test_a_clinician_cannot_enter_results_for_named_models(box):
    with pytest.raises(ForbiddenError):
        box.cast(Caller(subject="dr-lee", roles=frozenset({Role.CLINICIAN})), VOTE)


def test_the_leaderboard_filters_by_kind_specialty_and_date(box):
    march, april = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 4, 1, tzinfo=UTC)
    plain = Vote(Outcome.TIE, left="a", right="b", time=april, left_text="a long answer", right_text="short")
    box.ingest(
        Caller(), list(enumerate([replace(VOTE, time=march), plain, plain, replace(plain, kind=BattleKind.INBOXES)]))
    )
    assert counted(box) == 3
    assert (
        counted(box, kind=BattleKind.INBOXES)
        == counted(box, specialty=" CARDIOLOGY")
        == counted(box, before=april)
        == 1
    )
    assert counted(box, since=april) == counted(box, style_control=True) == 2


def test_one_wrong_digit_always_fails_the_npi_check():
    assert has_npi_check_digit(NPI)
    wrong = {NPI[:place] + digit + NPI[place + 1 :] for place in range(10) for digit in "0123456789"} - {NPI}
    assert not any(map(has_npi_check_digit, [*wrong, NPI[:9], NPI + "0"]))


@pytest.mark.parametrize("npi", ["1245319599", "1003000126", "2000000002"])
def test_the_nppes_file_admits_only_active_people(tmp_path, npi):
    file = tmp_path / "nppes.csv"
    file.write_text(f'"NPI","Entity Type Code","Name"\n"{NPI}","1","A"\n"1245319599","2","B"\n"1003000126","",""\n')
    voters = Voters(Database(StoreSettings(data_dir=tmp_path)), file)
    voters.check_npi(Voter(npi=NPI))
    with pytest.raises(InvalidInputError, match="NPPES"):
        voters.check_npi(Voter(npi=npi))
