PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench clean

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

clean:
	rm -rf .venv

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each of run, test and bench installs what it needs. An editable install is not compiled by pip.
.venv/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter run,$*),,[$*])'
	$(BIN)/python -m compileall -q safeprob_cli
	@touch $@
