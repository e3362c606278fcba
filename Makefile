PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest

.PHONY: run test lint bench lowest clean

run: .venv/run.stamp
	@$(BIN)/safeprob check specs/monty-hall.yaml

test: lint
	$(BIN)/pytest -q -n auto

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench.stamp
	$(BIN)/python -m benchmarks $(ONLY)

# The examples and the other acceptance tests, with each dependency at the lowest version that is declared.
lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python .ci/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check --constraint $(LOWEST)/constraints.txt '.[test]'
	$(LOWEST)/bin/python -m pytest -q -n auto tests/acceptance tests/unit

clean:
	rm -rf .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each of run, test and bench installs what it needs. An editable install is not compiled by pip.
.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter run,$*),,[$*])'
	$(BIN)/python -m compileall -q safeprob_cli
	@touch $@
