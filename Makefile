PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo lint

test: lint
	$(BIN)/guards check --all
	$(BIN)/pytest -q -n auto

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: .venv/.installed
	$(BIN)/python examples/demo.py

.venv/.installed: setup.cfg pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[all,dev]'
	touch $@
