PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench install demo test test-other-forge test-servers lint

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "reviewbot needs Python 3.11 or later. Try: make install PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	@$(BIN)/reviewbot demo

# Many tests start the command, which would compile itself each time under PYTHONDONTWRITEBYTECODE.
# Many wait for a server or a time limit, so four processes pay even on two cores.
# A scenario that is written for both forges runs on one in `test`, and on the other in `test-other-forge`.
test: FORGES := first
test-other-forge: FORGES := second
test test-other-forge: install
	@$(BIN)/python -m compileall -q reviewbot benchmarks
	$(BIN)/pytest --numprocesses 4 --dist loadgroup --forges $(FORGES)

# Against LiteLLM, llama.cpp, actionlint and Helm themselves.
test-servers: install .servers/.installed
	$(BIN)/pytest tests/real_servers

.servers/.installed: $(addprefix tests/real_servers/,install requirements.txt build_model.py)
	PYTHON=$(PYTHON) tests/real_servers/install
	@touch $@

# REPOSITORIES holds a clone of each repository in benchmarks/workload.json, at OWNER/NAME.
bench: install
	$(BIN)/python -m benchmarks.cost $(or $(REPOSITORIES),repositories) $(BENCH)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
