"""The leaderboard against reference ratings, against a known truth, and against arena-rank's speed.

python -m tests.benchmarks.arena_ratings VOTES_FOLDER [PYTHON_WITH_ARENA_RANK]
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.arena.helpers import coverage, simulated_tally, votes_swayed_by_length

from inbox_triage.arena.bradley_terry import fit
from inbox_triage.arena.leaderboard import rank
from inbox_triage.arena.records import BattleKind, Outcome
from inbox_triage.arena.selection import Selection, rank_file
from inbox_triage.arena.tally import Result, Tally
from inbox_triage.arena.uncertainty import Uncertainty

PEER = """
import json, statistics, sys, time
import numpy, pandas
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
frame, whole, fitting = pandas.read_csv(sys.argv[1]), [], []
for _ in range(4):
    start = time.process_time()
    data = PairDataset.from_pandas(frame)
    data.opt_weights.block_until_ready()
    counted = time.process_time()
    numpy.asarray(BradleyTerry(len(data.competitors)).compute_ratings_and_cis(data)["rating_upper"])
    whole.append(time.process_time() - start)
    fitting.append(time.process_time() - counted)
print(json.dumps([statistics.median(whole[1:]), statistics.median(fitting[1:])]))
"""
DESIGNS = {
    "2,000 votes, voters unknown": {"votes": 2000},
    "150 votes, voters unknown": {"votes": 150},
    "60 voters with tastes of their own": {"votes": 3000, "voters": 60, "taste": 0.5},
    "10 such voters": {"votes": 3000, "voters": 10, "taste": 0.5},
    "60 such voters, a few casting most votes": {"votes": 3000, "voters": 60, "taste": 0.5, "skew": 1},
    "60 such voters, not clustered": {"votes": 3000, "voters": 60, "taste": 0.5, "hide_voters": True},
}


def against_reference(folder):
    board, _ = rank_file((folder / "llmfao-crowd-comparisons.csv").read_bytes(), Selection())
    with (folder / "reference-ratings-llmfao.csv").open() as file:
        reference = {row["model"]: row for row in csv.DictReader(file)}
    for ours, theirs in (("rating", "choix_rating"), ("rating_upper", "arena_rank_upper"), ("elo", "evalica_elo_k4")):
        gap = max(abs(getattr(entry, ours) - float(reference[entry.model][theirs])) for entry in board.entries)
        yield f"Largest gap to {theirs}", f"{gap:.5f}"


def against_truth():
    boards = [
        rank(BattleKind.ANSWERS, votes_swayed_by_length(seed, 20_000, 0.5), style_control=True) for seed in range(5)
    ]
    found = [board.style[0].coefficient for board in boards]
    yield "Planted style coefficient of 0.5, five seeds", f"{min(found):.3f} to {max(found):.3f}"
    for name, design in DESIGNS.items():
        yield f"Coverage: {name}", f"{coverage(1000, **design):.1%}"


def speed(peer):
    tally, _ = simulated_tally(0, 1_000_000, models=50, voters=2000)
    names, outcomes = tally.models, list(Outcome)
    rows = zip(tally.left.tolist(), tally.right.tolist(), tally.outcome.tolist(), strict=True)
    results = [Result(names[left], names[right], outcomes[outcome]) for left, right, outcome in rows]
    unknown = Tally.of(results)
    yield "A million votes, from names", seconds(lambda: intervals(Tally.of(results)))
    yield "From numbered votes", seconds(lambda: intervals(replace(unknown)))
    yield "From the count table", seconds(lambda: intervals(unknown))
    yield "From numbered votes, clustered by 2,000 voters", seconds(lambda: intervals(replace(tally)))
    yield "The whole leaderboard from names, with Elo", seconds(lambda: rank(BattleKind.ANSWERS, results))
    if peer:
        with tempfile.NamedTemporaryFile("w") as file:
            words = {Outcome.LEFT: "model_a", Outcome.RIGHT: "model_b", Outcome.TIE: "tie"}
            file.writelines(
                ["model_a,model_b,winner\n", *(f"{r.left},{r.right},{words[r.outcome]}\n" for r in results)]
            )
            file.flush()
            whole, fitting = json.loads(subprocess.check_output([peer, "-c", PEER, file.name]))
        yield "arena-rank, warm, from names", f"{whole:.3f} s"
        yield "arena-rank, warm, from its count table", f"{fitting:.3f} s"


def intervals(tally):
    uncertainty = Uncertainty(tally, fit(tally))
    return [uncertainty.of(model) for model in range(len(tally.models))]


def seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{statistics.median(times):.3f} s"


if __name__ == "__main__":
    print("| Measure | Result |\n|---|---|")
    for rows in (against_reference(Path(sys.argv[1])), against_truth(), speed(sys.argv[2] if sys.argv[2:] else None)):
        for measure, result in rows:
            print(f"| {measure} | {result} |", flush=True)
