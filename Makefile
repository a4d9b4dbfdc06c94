PYTHON ?= python3
BIN := .venv/bin
STUBS := clients/inbox_triage_client
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable
export PYTHON
export PATH := $(CURDIR)/.tools/llama/bin:$(PATH)

.PHONY: run sample test lint triton tools protos bench

# Print the sorted sample inbox, then serve it in the portal until Ctrl-C.
run: sample
	@$(BIN)/inbox-triage serve --sample

sample: .venv/base
	@$(BIN)/inbox-triage sort services/inbox_triage/cli/sample_inbox.json --as-of 2027-01-04T15:00:00Z

test: lint tools
	$(BIN)/pytest -q --durations=10

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	! git cat-file -e origin/main:buf.yaml 2>/dev/null || $(BIN)/buf breaking --against '.git#ref=origin/main'

# A real Triton on loopback, with its gRPC port at 127.0.0.1:8001.
triton:
	scripts/triton.sh install
	scripts/triton.sh serve

# The real programs that tests run against. Outside CI, the tests of one that is missing are skipped.
tools:
	scripts/test-tools.sh

# DATA is a folder of outside data, laid out as docs/performance.md says.
bench: .venv/all tools
	@test -n "$(DATA)" || { echo "usage: make bench DATA=FOLDER"; exit 2; }
	$(INSTALL) '.[bench]'
	scripts/bench.sh $(DATA)

# The stubs move from the protos' package, which is the server's name, into the client's.
protos:
	out=$$(mktemp -d) && PATH=$(BIN):$$PATH $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$$out \
		--grpc_python_out=$$out --mypy_out=quiet:$$out --mypy_grpc_out=quiet:$$out protos/inbox_triage/v1/*.proto && \
	sed -i.bak -E "s/(from|import) inbox_triage\b/\1 inbox_triage_client/; s/'inbox_triage(\.v1\.\w+_pb2)'/'inbox_triage_client\1'/" \
		$$out/inbox_triage/v1/* && cp $$out/inbox_triage/v1/*.py $$out/inbox_triage/v1/*.pyi $(STUBS)/v1 && rm -r $$out

.venv/base: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/all: .venv/base
	$(INSTALL) '.[dev,eval,exams,postgres,traces,train]'
	touch $@
