PYTHON ?= python3
BIN := .venv/bin
TORCH ?= torch==2.13.0

.PHONY: demo test test-slow test-ai lint bench setup

demo: setup
	$(BIN)/hitpoint render examples/trailer.yaml --out "out/demo $$(date '+%Y-%m-%d %H%M%S')"

test: setup
	$(BIN)/pytest -n 2 --dist loadfile -m 'not slow'

# Kills, restarts, Dask and other tests that take many seconds each.
test-slow: setup
	$(BIN)/pytest -m slow

# In an environment of its own, because the other tests check that Hitpoint works without torch.
test-ai: .venv-ai/installed
	REQUIRE_AI=1 .venv-ai/bin/pytest tests/ai

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Runs them all, and fails if any misses its target.
bench: setup
	@missed=; for script in recut.py scaling.py long_track.py 'aaf.py 500 4' 'aaf.py 1 1800' soak.py conform.py reels.py \
		dashboard.py single_sounds.py samples.py sample_hits.py agents.py sounds.py; do \
		echo "== $$script"; $(BIN)/python benchmarks/$$script || missed="$$missed $$script"; \
	done; test -z "$$missed" || { echo "Missed:$$missed"; exit 1; }

setup: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hitpoint needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing Hitpoint into .venv (once; a minute or two)"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

.venv-ai/installed: pyproject.toml
	@echo "Installing Hitpoint and PyTorch into .venv-ai (once)"
	$(PYTHON) -m venv .venv-ai
	.venv-ai/bin/pip install --quiet --no-compile '$(TORCH)'
	.venv-ai/bin/pip install --quiet --no-compile --editable '.[ai]' httpx hypothesis pytest wavinfo
	@touch $@
