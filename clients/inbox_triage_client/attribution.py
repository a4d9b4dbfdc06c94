"""Clients of AttributionService."""

from inbox_triage_client.transport import AsyncClient, Client
from inbox_triage_client.v1 import attribution_pb2 as pb

_EXPLAIN = "AttributionService/Explain"
_SUBMIT = "AttributionService/SubmitSentenceLabels"
_CONCORDANCE = "AttributionService/GetConcordance"


class AttributionClient(Client):
    def explain(self, request: pb.ExplainRequest) -> pb.ExplainResponse:
        return self.call(_EXPLAIN, request, pb.ExplainResponse)

    def submit_sentence_labels(self, request: pb.SubmitSentenceLabelsRequest) -> pb.SubmitSentenceLabelsResponse:
        return self.call(_SUBMIT, request, pb.SubmitSentenceLabelsResponse)

    def get_concordance(self) -> pb.GetConcordanceResponse:
        return self.call(_CONCORDANCE, pb.GetConcordanceRequest(), pb.GetConcordanceResponse)


class AsyncAttributionClient(AsyncClient):
    async def explain(self, request: pb.ExplainRequest) -> pb.ExplainResponse:
        return await self.call(_EXPLAIN, request, pb.ExplainResponse)

    async def submit_sentence_labels(self, request: pb.SubmitSentenceLabelsRequest) -> pb.SubmitSentenceLabelsResponse:
        return await self.call(_SUBMIT, request, pb.SubmitSentenceLabelsResponse)

    async def get_concordance(self) -> pb.GetConcordanceResponse:
        return await self.call(_CONCORDANCE, pb.GetConcordanceRequest(), pb.GetConcordanceResponse)
