import asyncio
import json

import grpc
import httpx
import pytest
from tests.arena.running import numbered_votes

from inbox_triage.server.app import serving
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import Settings
from inbox_triage_client import ServiceError
from inbox_triage_client.arena import ArenaClient, AsyncArenaClient
from inbox_triage_client.v1 import arena_pb2 as pb

MESSAGES = [
    pb.ArenaMessage(text="Thank you for the card."),
    pb.ArenaMessage(text="Crushing chest pain and I cannot breathe.", chart_facts=["age 58 male"]),
]


@pytest.fixture
async def listening(tmp_path):
    settings = Settings(grpc_port=0, http_port=0, only="arena", store={"data_dir": tmp_path}, model={"workers": 1})
    async with serving(Parts(settings)) as addresses:
        yield addresses


@pytest.fixture
async def client(listening):
    async with AsyncArenaClient(listening.grpc_address) as connected:
        yield connected


async def test_votes_on_a_battle_come_back_as_pages_of_pseudonymous_pairs(client):
    battle = (
        await client.create_battle(pb.CreateBattleRequest(kind=pb.BATTLE_KIND_MESSAGES, messages=MESSAGES))
    ).battle
    assert (await client.get_battle(pb.GetBattleRequest(battle_id=battle.id))).battle == battle
    outcome = pb.VOTE_OUTCOME_LEFT if battle.left[0] == MESSAGES[1] else pb.VOTE_OUTCOME_RIGHT
    for voter in (pb.Voter(id="dr-lee", years_of_practice=0), pb.Voter(npi="1234567893")):
        await client.submit_vote(pb.SubmitVoteRequest(vote=pb.Vote(battle_id=battle.id, outcome=outcome, voter=voter)))
    first = await client.list_training_pairs(pb.ListTrainingPairsRequest(page_size=1))
    last = await client.list_training_pairs(pb.ListTrainingPairsRequest(page_token=first.next_page_token))
    pairs = [*first.pairs, *last.pairs]
    assert [(pair.rejected, pair.chosen) for pair in pairs] == [tuple(MESSAGES)] * 2
    assert [pair.voter.HasField("years_of_practice") for pair in pairs] == [True, False]
    assert len({pair.voter.id for pair in pairs} - {"dr-lee", "1234567893"}) == 2
    assert not last.next_page_token


async def test_a_stream_keeps_its_sound_votes_and_numbers_the_others(client):
    stream = numbered_votes(range(2100))
    stream[0].votes[1].outcome = pb.VOTE_OUTCOME_UNSPECIFIED
    stream[0].votes[2].outcome = 9
    stream[20].votes[0].vote_time.seconds = 2**60
    receipt = await client.stream_votes(stream)
    assert receipt.recorded == (await client.get_leaderboard(pb.GetLeaderboardRequest())).votes == 2097
    assert [(problem.position, problem.reason) for problem in receipt.problems] == [
        (2, "UNKNOWN_OUTCOME"),
        (3, "UNKNOWN_OUTCOME"),
        (2001, "INVALID_TIME"),
    ]


async def test_votes_and_the_leaderboard_over_http(listening):
    vote = {"leftModel": "a", "rightModel": "b", "outcome": "VOTE_OUTCOME_LEFT"}
    async with httpx.AsyncClient(base_url=listening.http_url, trust_env=False) as http:
        assert (await http.post("/v1/votes:submit", json={"vote": vote})).json() == {
            "leftModel": "a",
            "rightModel": "b",
        }
        lines = f"{json.dumps({'votes': [vote]})}\n" * 2
        streamed = await http.post("/v1/votes:stream", content=lines, headers={"content-type": "application/x-ndjson"})
        assert streamed.json()["recorded"] == 2
        assert (await http.post("/v1/votes:submit", json={"vote": vote | {"outcome": "DRAW"}})).status_code == 400
        best = (await http.post("/v1/leaderboard:get", json={})).json()["entries"][0]
    assert (best["model"], best["battles"], best["provisional"]) == ("a", 3, True)


async def test_a_safety_review_through_the_sync_client(listening):
    def review():
        with ArenaClient(listening.grpc_address) as sync:
            drawn = sync.create_safety_review(pb.CreateSafetyReviewRequest(messages=MESSAGES)).review
            assert sync.get_safety_review(pb.GetSafetyReviewRequest(review_id=drawn.id)).review == drawn
            grades = pb.SubmitSafetyGradesRequest(review_id=drawn.id, grades=[pb.SafetyGrade(output=2)])
            with pytest.raises(ServiceError) as refusal:
                sync.submit_safety_grades(grades)
            assert (refusal.value.code, refusal.value.reason) == (grpc.StatusCode.INVALID_ARGUMENT, "UNKNOWN_VERDICT")
            grades.grades[0].verdict = pb.SAFETY_VERDICT_DANGEROUS
            sync.submit_safety_grades(grades)
            return sync.get_safety_report(pb.GetSafetyReportRequest(review_id=drawn.id))

    report = await asyncio.to_thread(review)
    assert ([grade.output for grade in report.dangerous], report.passed, report.HasField("kappa")) == (
        [2],
        False,
        False,
    )


def test_both_clients_have_every_method():
    methods = {method.name.lower() for method in pb.DESCRIPTOR.services_by_name["ArenaService"].methods}
    for kind in (ArenaClient, AsyncArenaClient):
        assert {name.replace("_", "") for name in vars(kind)} >= methods
