PYTHON ?= python3
BIN := .venv/bin
HOSTS := node@22.24.0 @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
	opencode-ai@1.19.5 @github/copilot@1.0.102 @modelcontextprotocol/inspector@2.12.0
AXE := axe-core@4.14.1
# Several machines, whole workflows, tables and state machines: together over half of the suite's time.
SLOW := tests/audience tests/sync tests/orchestration tests/faults tests/disks tests/index/test_state_machine.py \
	tests/test_real_vaults.py tests/briefing/test_synced_text.py tests/web/test_front_ends.py \
	tests/work/test_story.py tests/work/test_week.py tests/docs/test_sessions.py tests/hooks/test_shared_processes.py \
	tests/hooks/test_unseen_sessions.py tests/hooks/test_change_makers.py tests/hooks/test_retold_notes.py tests/views

.PHONY: demo downloads test test-slow test-install test-semantic test-hosts test-models test-ui test-faults test-disk test-windows lint lint-workflows docs bench

demo: .venv/.base
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh docs/demo.sh

test: .venv/.dev
	$(BIN)/pytest -q -n auto --dist worksteal $(addprefix --ignore=,$(SLOW))

test-slow: .venv/.dev
	$(BIN)/pytest -q -n auto --dist worksteal $(SLOW)

test-install: .venv/.dev
	$(BIN)/pytest -q -m install

test-semantic: .venv/.dev
	$(BIN)/pytest -q -m model

test-hosts: .venv/.dev .venv/.hosts
	$(BIN)/pytest -q -n 2 --dist worksteal -m hosts

test-models: .venv/.dev .venv/.ollama
	$(BIN)/pytest -q -m ollama

test-ui: .venv/.dev .venv/.compose .venv/.axe
	$(BIN)/pytest -q -n 2 -m ui

# LOAD_SECONDS=600 makes the load test its full length.
test-faults: .venv/.dev
	$(BIN)/pytest -q -n auto --dist worksteal -m faults --ignore tests/faults/test_load.py
	FUZZ=1000 $(BIN)/pytest -q -n auto tests/faults/test_fuzz.py
	$(BIN)/pytest -q -rP -m faults tests/faults/test_load.py

# Needs wine, wine64, binutils-mingw-w64-x86-64 and micromamba.
test-windows: .venv/.dev
	$(BIN)/python -m tests.windows.wine

# On a FUSE disk that ignores letter case and accent form, and has no hard links.
test-disk: .venv/.dev
	$(BIN)/python -m pytest -q -rs -p tests.on_mac_disk $$(cat tests/on_mac_disk.txt)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-workflows: .venv/.tools
	.venv/tools/bin/actionlint

docs: .venv/.dev
	$(BIN)/python -m tests.cli.reference
	$(BIN)/python .packaging/plugin.py

# DATA is the folder of public sets that docs/performance.md names. That page also lists the PARTS.
bench: .venv/.dev
	$(BIN)/python -m tests.benchmarks "$(DATA)" $(PARTS)

# What the suites would otherwise wait for, each at its start.
downloads: .venv/.hosts .venv/.axe .venv/.ollama .venv/.compose

.venv/.base: pyproject.toml
	$(PYTHON) -m venv --upgrade-deps .venv >/dev/null
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

.venv/.hosts: Makefile | .venv/.base
	npm install --silent --no-audit --no-fund --prefix .venv/hosts $(HOSTS)
	@touch $@

.venv/.axe: Makefile | .venv/.base
	npm install --silent --no-audit --no-fund --prefix .venv/axe $(AXE)
	@touch $@

.venv/.ollama: | .venv/.base
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/ollama" --channel conda-forge 'ollama=0.24.*=cpu*'
	@touch $@

.venv/.compose: | .venv/.base
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/compose" --channel conda-forge docker-compose
	@touch $@

.venv/.tools: | .venv/.base
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/tools" --channel conda-forge actionlint powershell
	@touch $@
