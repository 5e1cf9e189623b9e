PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install opensearch test-opensearch

DEMO := examples/desk/article.md --source examples/desk/sources

# The desk runs until Ctrl-C, so it is started only for someone at a terminal.
demo: install
	$(BIN)/claimgraph check $(DEMO)
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/claimgraph serve $(DEMO) --port 0 --open; \
	else echo "To review this on the desk: $(BIN)/claimgraph serve $(DEMO) --open"; fi

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

opensearch:
	scripts/opensearch.sh

test-opensearch: install
	CLAIMGRAPH_TEST_OPENSEARCH=http://127.0.0.1:$${OPENSEARCH_PORT:-9200} $(BIN)/pytest -m opensearch tests/index

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt hatch_build.py $(wildcard src/claimgraph/models/kernel/*.[ch])
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[web,ocr,mcp,train,lab,ray,opensearch,benchmark,dev]"
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib
	touch $@
