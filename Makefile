PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-install test-semantic lint bench

demo: .venv/.base
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh docs/demo.sh

test: .venv/.dev
	$(BIN)/pytest -q -n auto

test-install: .venv/.dev
	$(BIN)/pytest -q -m install

test-semantic: .venv/.dev
	$(BIN)/pytest -q -m model

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA is the folder of public sets that docs/performance.md names. PARTS can be some of: accuracy semantic speed desk.
bench: .venv/.dev
	$(BIN)/python -m tests.benchmarks "$(DATA)" $(PARTS)

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
