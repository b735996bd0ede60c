PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
SELECT ?= not slow
WORKERS ?= 3

.PHONY: demo test pytest lint bench messages pins

demo: $(VENV)/.base
	$(BIN)/opsagent demo $(if $(PORT),--port $(PORT))

# Side by side. If either fails, so does make, once both have ended.
ifeq ($(MAKECMDGOALS),test)
MAKEFLAGS += --jobs=2 --keep-going
endif
test: lint pytest

# More workers than two cores, as many tests wait for a lease, a tick or a browser.
unexport PYTHONDONTWRITEBYTECODE
pytest: $(VENV)/.dev
	$(BIN)/python -m pytest -m "$(SELECT)" --numprocesses $(WORKERS) --dist loadfile \
		--no-loadscope-reorder

# mypy loads the settings, which would otherwise make a home folder for you.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	OPSAGENT_HOME=$(VENV)/home $(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks

# Needs gettext. Run it again after translating the empty and fuzzy entries in django.po.
messages: $(VENV)/.base
	$(BIN)/opsagent makemessages -l zh_Hans --no-location --no-wrap --no-obsolete -i tests
	$(BIN)/opsagent compilemessages -l zh_Hans -i $(VENV)

# Needs uv.
pins:
	uv pip compile --quiet --universal --all-extras --python-version 3.11 \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

# pip comes last, so an environment that was left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or \
		sys.exit("opsagent needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: EXTRAS =
$(VENV)/.dev: EXTRAS = [dev]
$(VENV)/.bench: EXTRAS = [dev,bench]
$(VENV)/.base $(VENV)/.dev $(VENV)/.bench: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing dependencies into $(VENV) (a minute or two)..."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(EXTRAS)'
	@touch $@
