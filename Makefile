PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0

.PHONY: demo test test-long lint benchmark gpu clean

demo: .venv/base
	$(BIN)/playsense demo

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-long: .venv/dev
	PLAYSENSE_LONG=1 $(BIN)/pytest tests/test_at_length.py

benchmark: .venv/dev
	$(BIN)/python -m benchmarks $(OPTIONS)

gpu: .venv/dev
	$(BIN)/pip install "onnxruntime-gpu[cuda,cudnn]"
	$(BIN)/playsense policy bench maze --device cuda --batch-sizes 1
	$(BIN)/pytest tests/test_on_a_gpu.py
	$(BIN)/python -m benchmarks --only gpu

clean:
	rm -rf .venv build *.egg-info

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Each of these files marks a set of packages as installed.
.venv/base: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/dev: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install $(TORCH) --editable ".[train,cluster,dev]"
	touch .venv/base $@
