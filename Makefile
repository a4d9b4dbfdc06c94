BIN := .venv/bin
STUBS := clients/inbox_triage_client

.PHONY: protos
# The stubs move from the protos' package, which is the server's name, into the client's.
protos:
	out=$$(mktemp -d) && PATH=$(BIN):$$PATH $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$$out \
		--grpc_python_out=$$out --mypy_out=quiet:$$out --mypy_grpc_out=quiet:$$out protos/inbox_triage/v1/*.proto && \
	sed -i.bak -E "s/(from|import) inbox_triage\b/\1 inbox_triage_client/; s/'inbox_triage(\.v1\.\w+_pb2)'/'inbox_triage_client\1'/" \
		$$out/inbox_triage/v1/* && mkdir -p $(STUBS)/v1 && touch $(STUBS)/v1/__init__.py && \
	cp $$out/inbox_triage/v1/*.py $$out/inbox_triage/v1/*.pyi $(STUBS)/v1 && rm -r $$out
