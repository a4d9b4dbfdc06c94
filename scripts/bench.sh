#!/usr/bin/env bash
# Every benchmark, one after another: an hour or more on two idle cores. docs/performance.md describes DATA_FOLDER.
set -euo pipefail
data=$(realpath "$1")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

bench() {
    printf '\n## %s\n' "$1"
    .venv/bin/python -m "tests.benchmarks.$1" "${@:2}"
}

bench sorting_peers "$data"
bench sorting_service "$data"
bench interfaces "$data"
bench charts "$data/fhir/synthea"
bench attribution "$data/real-text"
bench arena_ratings "$data/votes" ${ARENA_RANK_PYTHON:+"$ARENA_RANK_PYTHON"}
bench arena_ingestion
bench arena_learning corpus/seed-messages.jsonl
bench portal
bench overload
bench fault_drill
bench pair_cascade
bench pair_prefixes HuggingFaceTB/SmolLM2-135M-Instruct 5
bench pair_training "$scratch"

printf '\n## simulation\n'
awk 'NR % 2 == 0' "$data/real-text/forum.jsonl" >"$scratch/posts.jsonl"
.venv/bin/inbox-triage simulate "$scratch/posts.jsonl" --weeks 8 --plot docs/images/waits.png
