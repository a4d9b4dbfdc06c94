import json

from tests.helpers import run

from inbox_triage.cli.explain_output import print_explanation
from inbox_triage_client.v1 import attribution_pb2 as pb


def test_explains_a_thread_by_one_of_its_messages(tmp_path):
    file = tmp_path / "inbox.csv"
    file.write_text("id,text,patient,thread,chart\na,Hello.,p,t,warfarin\nb,I am vomiting blood.,p,t,warfarin\n")
    found = json.loads(run("explain", file, "--id", "b", "--format", "json").stdout)
    kinds = {source["kind"].removeprefix("SOURCE_KIND_") for source in found["sources"]}
    assert kinds >= {"SENTENCE", "CHART_FACT", "RED_FLAG"}
    assert found["item"]["messageIds"] == ["a", "b"] and 0 < found["fidelity"] <= 1


def test_colour_comes_from_the_weights_and_never_from_the_text(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = "It bleeds. [green]\x1b[2J"
    source = pb.Source(kind=pb.SOURCE_KIND_SENTENCE, text=text[:10], end=10, weight=2, label=pb.RELEVANCE_HIGH)
    print_explanation(pb.ExplainResponse(item={"id": "a", "level": 2}, rank=1, text=text, sources=[source]))
    printed = capsys.readouterr().out
    assert "41mIt bleeds." in printed and "+24.0" in printed
    assert "[green]" in printed and "\x1b[2J" not in printed
