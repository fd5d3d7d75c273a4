PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/with-app
	$(BIN)/smart-todo demo

test: $(VENV)/with-test
	$(BIN)/pytest

# The training code is checked too, so this one needs torch.
lint: $(VENV)/with-test $(VENV)/with-train $(VENV)/with-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Named after pip, because an attempt that fails for want of Debian's python3-venv leaves python behind.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Python 3.15 or later is needed. Name one, as in: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-app: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
