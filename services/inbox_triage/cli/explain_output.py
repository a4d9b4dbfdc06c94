"""An explanation in a terminal: the text in colour, then each cause with its weight."""

from rich import box
from rich.table import Column, Table
from rich.text import Text

from inbox_triage.cli.output import console
from inbox_triage.inbox.display import one_line
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS
from inbox_triage_client.v1 import attribution_pb2 as pb

_RAISES = {pb.RELEVANCE_HIGH: "bold white on red", pb.RELEVANCE_LOW: "red"}
_LOWERS = {pb.RELEVANCE_HIGH: "bold white on blue", pb.RELEVANCE_LOW: "blue"}
_READ_BY_MODEL = (pb.SOURCE_KIND_SENTENCE, pb.SOURCE_KIND_CHART_FACT)
_MOST_ROWS, _ROUGH = 20, 0.7


def print_explanation(response: pb.ExplainResponse) -> None:
    _print_item(response)
    if response.HasField("against"):
        _print_item(response.against)
        console().print(Text(one_line(f"{response.against.above_id} is above. {response.against.summary}"), "bold"))
    if response.degraded:
        console().print(Text(f"DEGRADED: explained without a part ({', '.join(response.degraded_reasons)}).", "bold"))


def _print_item(explained: pb.ExplainResponse | pb.Contrast) -> None:
    item, shown = explained.item, _weightiest(list(explained.sources))
    title = f"#{explained.rank} {item.id}: level {item.level} ({Level(item.level).label}), score {item.score:.0f}"
    fixed = [Column("Points", justify="right"), Column("Matters"), Column("Kind")]
    table = Table(*fixed, Column("Source", overflow="fold"), box=box.SIMPLE_HEAD, pad_edge=False)
    for source in shown:
        table.add_row(
            Text(f"{source.weight * POINTS_PER_LOG_ODDS:+z.1f}", _style(source)),
            pb.Relevance.Name(source.label).removeprefix("RELEVANCE_").lower(),
            pb.SourceKind.Name(source.kind).removeprefix("SOURCE_KIND_").lower().replace("_", " "),
            Text.assemble(one_line(source.text), (f" {one_line(source.reference)}", "dim")),
        )
    notes = ["Red raises urgency and blue lowers it.", f"Fidelity {explained.fidelity:.2f}."]
    if explained.fidelity < _ROUGH:
        notes.append("These weights are only a rough guide.")
    if hidden := len(explained.sources) - len(shown):
        notes.append(f"--format json lists {hidden} lighter sources.")
    for part in (
        Text(one_line(title) + "\n", "bold"),
        _coloured(explained),
        table,
        Text(" ".join(notes) + "\n", "dim"),
    ):
        console().print(part)


def _weightiest(sources: list[pb.Source]) -> list[pb.Source]:
    read = sorted((n for n, s in enumerate(sources) if s.kind in _READ_BY_MODEL), key=lambda n: -abs(sources[n].weight))
    return [source for number, source in enumerate(sources) if number not in read[_MOST_ROWS:]]


def _coloured(explained: pb.ExplainResponse | pb.Contrast) -> Text:
    pieces, done, text = [], 0, explained.text
    for source in sorted(explained.sources, key=lambda source: source.start):
        if source.kind == pb.SOURCE_KIND_SENTENCE:
            pieces += [Text(one_line(text[done : source.start])), Text(one_line(source.text), _style(source))]
            done = source.end
    return Text(" ").join(filter(None, [*pieces, Text(one_line(text[done:]))])) or Text("(no text)")


def _style(source: pb.Source) -> str:
    return (_RAISES if source.weight >= 0 else _LOWERS).get(source.label, "")
