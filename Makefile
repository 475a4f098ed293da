PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL ?= $(BIN)/pip install --no-compile

.PHONY: demo test lint benchmark

demo: $(VENV)/.installed
	$(BIN)/fabricgen build inventories/zcube-1024.yaml -o build/demo
	$(BIN)/fabricgen verify build/demo --failures

# Four workers keep two cores busy, since the lab tests spend much of their time waiting.
# OpenBLAS would start threads that spin, in each of the hundreds of processes that import numpy.
test: $(VENV)/.dev
	OPENBLAS_NUM_THREADS=1 PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest -n 4 --dist loadgroup --no-loadscope-reorder

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.installed build/pyavd/.installed
	$(BIN)/python benchmarks/run.py --pyavd-python build/pyavd/bin/python

build/pyavd/.installed:
	$(PYTHON) -m venv build/pyavd
	build/pyavd/bin/pip install --quiet pyavd==6.4.0 pyyaml
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) --quiet --editable '.[dev]'
	touch $@
