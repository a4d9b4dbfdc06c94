from contextlib import aclosing
from datetime import timedelta

from tests.helpers import AS_OF

from inbox_triage.inbox.records import Intake, Message, Sender, Work
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.triage.worklist import gather_worklist
from inbox_triage.urgency.runtime import Job

STROKE = "My face is drooping and my speech is slurred."


def said(thread, text, hours, sender=Sender.PATIENT, **fields):
    sent = AS_OF - timedelta(hours=hours)
    return Message(f"{thread}-{hours}", text, sent, patient=thread, sender=sender, thread=thread, **fields)


def answered(thread, text, hours, **fields):
    return [said(thread, text, hours + 1, **fields), said(thread, "Call us.", hours, Sender.STAFF)]


async def test_only_an_emergency_answered_in_the_last_day_and_not_handled_is_followed_up(tmp_path):
    messages = [
        *answered("recent", STROKE, 23),
        *answered("old", STROKE, 25),
        *answered("refill", "Please refill my vitamin D.", 2),
        *answered("handled", STROKE, 2, handled=True),
        *answered("task-done", STROKE, 2),
        *answered("task-open", STROKE, 2),
        *answered("thanked", STROKE, 2),
        said("thanked", "Thank you.", 1),
    ]
    work = [Work("task-done", completed=AS_OF), Work("task-open")]
    async with aclosing(Parts(load_settings(model={"folder": tmp_path}))) as parts:
        lists = await gather_worklist(parts.triage, Intake(messages, work), AS_OF, Job())
    assert [item.thread.id for item in lists.inbox.items] == ["task-open", "thanked"]
    assert [item.thread.id for item in lists.follow_up] == ["recent", "thanked"]
    assert [message.text for message in lists.follow_up[1].thread.messages] == [STROKE, "Call us."]
