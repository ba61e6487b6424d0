# uv is used from the PATH if it is there, and otherwise installed into .tools.
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)

.PHONY: run demo test check format train bench chaos contracts

run: .venv/.runs
	@exec .venv/bin/notewell serve

demo: .venv/.runs
	@exec .venv/bin/notewell demo

test: .venv/.tests
	.venv/bin/pytest

check: .venv/.tests
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

format: .venv/.tests
	.venv/bin/ruff check --fix .
	.venv/bin/ruff format .

train: .venv/.tests
	$(UV) pip install --python .venv --constraints constraints.txt --group train
	.venv/bin/python -m training.train
	.venv/bin/python -m training.embedder

bench: .venv/.tests
	.venv/bin/python -m tests.benchmarks.speed --chart docs/images/speed.svg

chaos: .venv/.tests
	.venv/bin/python -m tests.chaos

contracts: .venv/.tests
	.venv/bin/python -m tests.contracts.update

.venv/.runs: pyproject.toml constraints.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python '>=3.11' .venv
	$(UV) pip install --python .venv --constraints constraints.txt --editable .
	@touch $@

.venv/.tests: .venv/.runs
	$(UV) pip install --python .venv --constraints constraints.txt --group dev
	@touch $@

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv
