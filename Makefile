PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo lint

test: .venv/ready
	$(BIN)/pytest -n auto --dist loadfile

demo: .venv/ready
	$(BIN)/quire demo

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
