# OpenTimelineIO has no wheel for Python 3.14. Keep this range the same as `requires-python` in pyproject.toml.
IS_SUPPORTED := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name $(IS_SUPPORTED) && echo $$name && break; done)
REQUIRE_PYTHON = $(or $(PYTHON),false) $(IS_SUPPORTED) || { \
	echo "Hitpoint needs Python 3.11, 3.12 or 3.13. Install Python 3.13, or name one: make PYTHON=/path/to/python3.13" >&2; \
	exit 1; }
BIN := .venv/bin
DEMO := out/demo-$(shell date +%Y%m%d-%H%M%S 2>/dev/null)
TORCH ?= torch==2.13.0

.PHONY: demo test test-slow test-ai lint docs bench setup which-python

# Draws the example's two cuts as movies, follows the change from them alone, and delivers a reference movie.
demo: setup
	$(BIN)/python examples/make_movies.py $(DEMO)
	$(BIN)/hitpoint conform examples/trailer.yaml --old $(DEMO)/cut1.mov --new $(DEMO)/cut2.mov \
		--render --movie --out $(DEMO)/conformed

test: setup
	$(BIN)/pytest -n 2 --dist loadfile -m 'not slow'

# Kills, restarts, Dask and other tests that take many seconds each. One that hangs fails after ten minutes.
test-slow: setup
	$(BIN)/pytest -n 2 --dist loadfile -m slow -o faulthandler_timeout=600 -o faulthandler_exit_on_timeout=true

# In an environment of its own, because the other tests check that Hitpoint works without torch.
test-ai: .venv-ai/installed
	REQUIRE_AI=1 .venv-ai/bin/pytest tests/ai

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Writes the pages of docs/reference that follow from declarations.
docs: setup
	$(BIN)/python tests/reference_pages.py

# Runs them all, and fails if any misses its target.
bench: setup
	@missed=; for script in recut.py changes.py scaling.py long_track.py surround.py aaf.py soak.py conform.py reels.py cluster.py \
		fingerprint.py picture_match.py picture_recuts.py guide_match.py spotting.py \
		dashboard.py picture_view.py live_edits.py single_sounds.py overlap.py \
		samples.py sample_hits.py agents.py sounds.py kind_words.py; do \
		echo "== $$script"; $(BIN)/python benchmarks/$$script || missed="$$missed $$script"; \
	done; test -z "$$missed" || { echo "Missed:$$missed"; exit 1; }

setup: .venv/installed

which-python:
	@$(REQUIRE_PYTHON)
	@$(PYTHON) -c 'import sys; print(sys.executable)'

# An environment that an unsupported Python left behind is made anew.
.venv/installed: pyproject.toml
	@$(REQUIRE_PYTHON)
	@echo "Installing Hitpoint into .venv (once; a minute or two)"
	@$(BIN)/python $(IS_SUPPORTED) && test -x $(BIN)/pip || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

.venv-ai/installed: pyproject.toml
	@$(REQUIRE_PYTHON)
	@echo "Installing Hitpoint and PyTorch into .venv-ai (once)"
	@.venv-ai/bin/python $(IS_SUPPORTED) && test -x .venv-ai/bin/pip || $(PYTHON) -m venv --clear .venv-ai
	.venv-ai/bin/pip install --quiet --no-compile '$(TORCH)'
	.venv-ai/bin/pip install --quiet --no-compile --editable '.[ai]' httpx hypothesis pytest wavinfo
	@touch $@
