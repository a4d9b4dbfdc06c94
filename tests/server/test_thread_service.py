import pytest

from inbox_triage_client import AsyncTriageClient, PlainMessage, ServiceError, SortInboxRequest
from inbox_triage_client.threads import AsyncThreadClient, seen
from inbox_triage_client.v1 import thread_pb2 as pb

STROKE = PlainMessage(id="m1", thread="t", patient="p", text="My face is drooping and my speech is slurred.")
THANKS = PlainMessage(id="m2", thread="t", patient="p", text="Thank you.")


@pytest.fixture
async def clinic(serve):
    address = (await serve()).grpc_address
    async with AsyncTriageClient(address) as triage, AsyncThreadClient(address) as threads:

        async def sort(*messages, source="ehr"):
            return (await triage.sort_inbox(SortInboxRequest(messages=messages, source=source))).items

        yield sort, threads


async def reason_of(call):
    with pytest.raises(ServiceError) as refused:
        await call
    return refused.value.reason


async def test_claims_and_overrides_show_in_the_sort_and_in_the_history(clinic):
    sort, threads = clinic
    thread = seen((await sort(STROKE))[0])
    await threads.claim_thread(pb.ClaimThreadRequest(thread=thread, clinician="Kim"))
    assert await reason_of(threads.claim_thread(pb.ClaimThreadRequest(thread=thread))) == "ALREADY_CLAIMED"
    for fields, reason in (({"level": 4}, "NO_REASON"), ({"reason": "Old"}, "INVALID_LEVEL")):
        assert await reason_of(threads.override_level(pb.OverrideLevelRequest(thread=thread, **fields))) == reason
    await threads.override_level(pb.OverrideLevelRequest(thread=thread, clinician="Lee", level=4, reason="Old"))
    [item] = await sort(STROKE)
    assert (item.level, item.claimed_by, item.overridden_by) == (4, "Kim", "Lee")
    assert (await sort(STROKE, THANKS))[0].level == (await sort(STROKE, source="another"))[0].level == 1

    assert (await threads.withdraw_override(pb.WithdrawOverrideRequest(thread=thread, clinician="Kim"))).changed
    assert (await threads.release_thread(pb.ReleaseThreadRequest(thread=thread, clinician="Kim"))).changed
    [item] = await sort(STROKE)
    assert (item.level, item.claimed_by) == (1, "")
    marks = (await threads.get_thread_history(pb.GetThreadHistoryRequest(thread=thread))).marks
    assert [(mark.kind, mark.author, mark.reason, mark.ended_by) for mark in marks] == [
        (pb.MARK_KIND_CLAIM, "Kim", "", "Kim"),
        (pb.MARK_KIND_OVERRIDE, "Lee", "Old", "Kim"),
    ]


async def test_undo_reopens_only_what_the_latest_mark_closed(clinic):
    sort, threads = clinic
    blind = pb.HandleThreadRequest(thread=pb.SeenThread(source="ehr", patient="p", id="t"))
    assert await reason_of(threads.handle_thread(blind)) == "INVALID_FINGERPRINTS"
    await threads.handle_thread(pb.HandleThreadRequest(thread=seen((await sort(STROKE))[0])))
    thread = seen((await sort(STROKE, THANKS))[0])
    for _retry in range(2):
        await threads.handle_thread(pb.HandleThreadRequest(thread=thread))
    assert not await sort(STROKE, THANKS)

    assert (await threads.reopen_thread(pb.ReopenThreadRequest(thread=thread))).changed
    assert (await sort(STROKE, THANKS))[0].message_ids == ["m2"]
    marks = (await threads.get_thread_history(pb.GetThreadHistoryRequest(thread=thread))).marks
    assert [mark.HasField("end_time") for mark in marks] == [False, True]
