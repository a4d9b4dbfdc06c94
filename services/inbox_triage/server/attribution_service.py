"""AttributionService."""

import asyncio
from dataclasses import asdict
from typing import TYPE_CHECKING

from inbox_triage.attribution.explainer import Explainer
from inbox_triage.attribution.lookup import find_item
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.attribution_messages import METHODS, contrast_response, explanation_response, read_labels
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import rpc
from inbox_triage.server.triage_messages import read_request
from inbox_triage.triage.items import SortedInbox
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.runtime import Job
from inbox_triage_client.v1 import attribution_pb2 as pb
from inbox_triage_client.v1.triage_pb2 import SortInboxRequest

if TYPE_CHECKING:
    from inbox_triage.attribution.labels import SentenceLabels


class AttributionServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["AttributionService"]

    def __init__(self, triage: Triage, explainer: Explainer, labels: "SentenceLabels") -> None:
        self._triage = triage
        self._explainer = explainer
        self._labels = labels

    @rpc("/v1/inbox:explain", Role.INTEGRATION, Role.CLINICIAN)
    async def Explain(self, request: pb.ExplainRequest, caller: Caller) -> pb.ExplainResponse:
        return await answer(request, self._triage, self._explainer, Job(caller.tenant, background=True))

    @rpc("/v1/sentenceLabels:submit", Role.CLINICIAN)
    async def SubmitSentenceLabels(
        self, request: pb.SubmitSentenceLabelsRequest, caller: Caller
    ) -> pb.SubmitSentenceLabelsResponse:
        labels = read_labels(request)
        inbox = await _sort(request.inbox, self._triage, Job(caller.tenant, background=True))
        author = caller.subject if caller.authenticated else request.clinician or caller.subject
        await self._labels.submit(find_item(inbox, request.id), caller.tenant, author, labels)
        return pb.SubmitSentenceLabelsResponse()

    @rpc("/v1/sentenceLabels:concordance", Role.CLINICIAN, Role.ADMIN)
    async def GetConcordance(self, request: pb.GetConcordanceRequest, caller: Caller) -> pb.GetConcordanceResponse:
        return pb.GetConcordanceResponse(**asdict(await self._labels.concordance(caller.tenant)))


async def answer(request: pb.ExplainRequest, triage: Triage, explainer: Explainer, job: Job) -> pb.ExplainResponse:
    """The inbox is sorted first, so that what is explained is the real rank."""
    inbox, method = await _sort(request.inbox, triage, job), METHODS.get(request.method)
    item = find_item(inbox, request.id)
    if not request.against:
        return explanation_response(inbox, item, await explainer.explain(item, job.tenant, method))
    rival = find_item(inbox, request.against)
    if rival is item:
        raise InvalidInputError("SAME_ITEM", "Both ids belong to the same thread.")
    return contrast_response(inbox, item, rival, await explainer.why_above(item, rival, job.tenant, method))


async def _sort(request: SortInboxRequest, triage: Triage, job: Job) -> SortedInbox:
    return await triage.sort(*await asyncio.to_thread(read_request, request, triage.clock.zone), job)


def explainer(parts: Parts) -> Explainer:
    return Explainer(parts.scorer, parts.comparator, parts.settings.attribution)


def sentence_labels(parts: Parts) -> "SentenceLabels":
    from inbox_triage.attribution.labels import SentenceLabels
    from inbox_triage.store.sentence_labels import SentenceLabelStore

    return SentenceLabels(parts.shared(explainer), SentenceLabelStore(parts.db))


def build(parts: Parts) -> AttributionServicer:
    return AttributionServicer(parts.triage, parts.shared(explainer), parts.shared(sentence_labels))
