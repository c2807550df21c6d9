PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint gpu benchmarks

demo: .venv/installed
	$(BIN)/backline demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two FAISS packages install the same module, so one has to go before the other comes.
gpu: .venv/installed-dev
	$(BIN)/python -m pip uninstall --yes faiss-cpu
	$(INSTALL) faiss-gpu || { $(INSTALL) faiss-cpu; exit 1; }
	$(BIN)/python -c "import faiss; print(faiss.get_num_gpus(), 'GPUs for FAISS')"

benchmarks: .venv/installed
	$(INSTALL) --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@ .venv/installed
