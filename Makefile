PYTHON ?= python3
BIN := .venv/bin
TORCH := torch==2.13.0

.PHONY: demo test lint benchmark gpu clean

demo: .venv/base
	$(BIN)/playsense demo

test: .venv/dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/dev
	$(BIN)/python benchmarks/hearing.py $(if $(OPENAL),--openal "$(OPENAL)")
	$(BIN)/python benchmarks/hearing_maps.py
	$(BIN)/python benchmarks/soccer.py
	$(BIN)/python benchmarks/simulator.py
	$(BIN)/python benchmarks/recording.py
	$(BIN)/python benchmarks/policies.py

gpu: .venv/dev
	$(BIN)/pip install "onnxruntime-gpu[cuda,cudnn]"
	$(BIN)/playsense policy bench maze --device cuda --batch-sizes 1
	$(BIN)/pytest tests/test_on_a_gpu.py
	$(BIN)/python benchmarks/policies.py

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
