# Each target installs what it needs into .venv, at the versions in constraints.txt.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Extra flags for `make quickstart`, such as ARGS="--minutes 1".
ARGS ?=
CHECKED := $(addprefix $(VENV)/.with-,train dev onnx openspiel jax hub)

.PHONY: quickstart install test test-slow test-platforms lint format docs wheel benchmark examples

quickstart: $(VENV)/.with-train  ## Train for five minutes, then play the baselines.
	$(BIN)/belote-env train --set 'evaluation.opponents=["basic","heuristic","random"]' $(ARGS)

install: $(VENV)/.with-train

test: $(CHECKED)
	$(BIN)/pytest -q -n 2 --dist loadfile

test-slow: $(CHECKED) $(VENV)/.with-ray $(VENV)/.with-notebooks $(VENV)/.with-cuda-compiler
	$(BIN)/pytest -q -m slow

test-platforms: $(CHECKED)  ## Three browsers, Windows under Wine and Arm under qemu. It needs Debian 12 and micromamba.
	PYTHON=$(BIN)/python .ci/browsers
	PYTHON=$(BIN)/python .ci/windows
	PYTHON=$(BIN)/python .ci/processors

lint: $(CHECKED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.with-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: $(VENV)/.with-docs
	$(BIN)/mkdocs build --strict

wheel: $(VENV)/.with-dev  ## Install the wheel and the git URL outside the checkout, and use them.
	PYTHON=$(abspath $(BIN))/python bash .ci/check-install

benchmark: $(addprefix $(VENV)/.with-,peers train ray jax)  ## Every figure in docs/performance.md.
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/release.py --cold-starts 2
	$(BIN)/python benchmarks/limits.py
	$(BIN)/python benchmarks/jax_speed.py
	$(BIN)/python benchmarks/own_method.py
	$(BIN)/python benchmarks/solver.py --deals 200
	$(BIN)/python benchmarks/decisions.py heuristic pretrained ismcts pimc expert-v1 expert
	$(BIN)/python benchmarks/decisions.py --advise --deals 3
	$(BIN)/python benchmarks/arena.py speed scaling ray memory --search-deals 200
	$(BIN)/python benchmarks/learners.py
	$(BIN)/python benchmarks/guests.py

examples: $(VENV)/.with-train $(VENV)/.with-examples
	$(BIN)/python examples/tianshou_dqn.py
	$(BIN)/python examples/torchrl_ppo.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@

# Compiling the GPU kernels needs no GPU, and no PyTorch build for one.
$(VENV)/.with-cuda-compiler: constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt 'numba-cuda[cu13]'
	@touch $@
