PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install opensearch test-opensearch

demo: install
	$(BIN)/claimgraph verify --claims examples/claims.txt --source examples/sources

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
