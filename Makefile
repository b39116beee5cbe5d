PYTHON ?= python3
BIN := .venv/bin

.PHONY: run llm test quick simulations lint messages schema pins

run: .venv/.runtime
	$(BIN)/mia

llm: .venv/.llm

# A third worker uses the core that a browser test leaves idle while it waits.
test: .venv/.development
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal --durations 10

quick: .venv/.development
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not browser and not slow"

simulations: .venv/.development
	MIA_TEST_ALL_DRAWS=1 OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal \
		-m drawn tests benchmarks/simulations

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2

messages: .venv/.development
	$(BIN)/python tests/support/catalogue.py

schema: .venv/.development
	$(BIN)/python -c 'import sys; from mia_core.report import saved; sys.stdout.buffer.write(saved.to_json(saved.schema()))' > docs/report.schema.json

# Needs uv. `--universal` keeps the pins valid on every system and supported Python.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
pins:
	$(COMPILE) pyproject.toml -o requirements.txt
	$(COMPILE) pyproject.toml --extra dev --extra cluster --extra login --extra stats \
		-c requirements.txt -o requirements-dev.txt
	# Torch is left to bring the GPU libraries that its build needs, if any.
	echo torch==2.13.0 | $(COMPILE) pyproject.toml --extra llm -c requirements-dev.txt -c - \
		| grep -Ev '^(nvidia|cuda|triton)' | grep -Fvxf requirements.txt > requirements-llm.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	$(BIN)/python -m mia_core.demo.warm_up
	touch $@

.venv/.libraries: pyproject.toml requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -r requirements-dev.txt -e .
	touch $@

.venv/.development: .venv/.libraries
	$(BIN)/python -m mia_core.demo.warm_up
	touch $@ .venv/.runtime

.venv/.llm: requirements-llm.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile -r requirements.txt -r requirements-llm.txt
	touch $@
