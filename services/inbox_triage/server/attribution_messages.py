"""Between AttributionService's messages and the records."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from inbox_triage.attribution.records import Contrast, Explanation, Relevance
from inbox_triage.attribution.settings import Method
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.triage_messages import response_of
from inbox_triage.triage.items import Item, SortedInbox
from inbox_triage_client.v1 import attribution_pb2 as pb

METHODS: dict[int, Method] = {pb.ATTRIBUTION_METHOD_QUICK: "quick", pb.ATTRIBUTION_METHOD_CONTEXTCITE: "contextcite"}
_LABELS = {pb.Relevance.Value(f"RELEVANCE_{label.name}"): label for label in Relevance}


def explanation_response(inbox: SortedInbox, item: Item, explanation: Explanation) -> pb.ExplainResponse:
    return _response(inbox, _explained(inbox, item, explanation), explanation.faults)


def contrast_response(inbox: SortedInbox, item: Item, rival: Item, contrast: Contrast) -> pb.ExplainResponse:
    own, other = (contrast.below, contrast.above) if contrast.swapped else (contrast.above, contrast.below)
    against = pb.Contrast(
        above_id=(rival if contrast.swapped else item).thread.id,
        decider=pb.Decider.Value(f"DECIDER_{contrast.decider.name}"),
        summary=contrast.summary,
        **_explained(inbox, rival, other),
    )
    return _response(inbox, {**_explained(inbox, item, own), "against": against}, own.faults + other.faults)


def read_labels(request: pb.SubmitSentenceLabelsRequest) -> dict[int, Relevance]:
    if any(each.label not in _LABELS for each in request.labels):
        raise InvalidInputError("INVALID_LABEL", "Each label must be high, low or irrelevant.")
    labels = {each.start: _LABELS[each.label] for each in request.labels}
    if len(labels) < len(request.labels):
        raise InvalidInputError("INVALID_LABEL", "Two labels have the same start.")
    return labels


def _response(inbox: SortedInbox, fields: dict[str, Any], faults: Iterable[str]) -> pb.ExplainResponse:
    reasons = sorted(inbox.effort.faults.union(faults))
    return pb.ExplainResponse(
        **fields, model_version=inbox.model_version, degraded=bool(reasons), degraded_reasons=reasons
    )


def _explained(inbox: SortedInbox, item: Item, explanation: Explanation) -> dict[str, Any]:
    sources = [
        pb.Source(
            kind=pb.SourceKind.Value(f"SOURCE_KIND_{source.kind.name}"),
            text=source.text,
            weight=source.weight,
            label=pb.Relevance.Value(f"RELEVANCE_{source.label.name}"),
            start=source.start,
            end=source.end,
            reference=source.reference,
        )
        for source in explanation.sources
    ]
    return {
        "item": response_of(replace(inbox, items=[item], excluded=[], warnings=[]), full=False).items[0],
        "rank": next(rank for rank, each in enumerate(inbox.items, 1) if each is item),
        "text": explanation.text,
        "sources": sources,
        "fidelity": explanation.fidelity,
    }
