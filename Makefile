PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint

run: install
	@exec $(BIN)/emberwatch up $(ARGS)

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Emberwatch needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[train,dev]'
	@# NNCF depends on the build tool ninja, whose package has the same name as django-ninja's and can overwrite it.
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --force-reinstall --no-deps django-ninja
	@touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

test: lint
	$(BIN)/pytest --numprocesses 2 $(ARGS)
