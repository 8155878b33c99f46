PYTHON ?= python3
BIN := .venv/bin
AGENTS := tests/programs/agents
NODE_TOOLS := tests/programs/node

.PHONY: demo test test-slow test-macos lint docs pictures lock tmux agents node-tools

demo: tmux .venv/.product
	@$(BIN)/autoresearchd demo

test: tmux .venv/.dev agents
	$(BIN)/pytest -n 3 -m "not slow" $(ARGS)

test-slow: tmux .venv/.dev agents node-tools
	$(BIN)/pytest -n 3 -m slow $(ARGS)

test-macos: tmux .venv/.dev
	$(BIN)/pytest tests/macos $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.product
	$(BIN)/python docs/config_tables.py

pictures: tmux .venv/.dev
	$(BIN)/python docs/pictures.py

lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make lock" pyproject.toml -o requirements.lock

tmux:
	@command -v tmux >/dev/null || { \
		echo "tmux is missing. Install it with 'sudo apt install tmux', 'sudo dnf install tmux' or 'brew install tmux'." >&2; \
		exit 1; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -e .
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -e '.[dev]'
	@touch $@ .venv/.product

ifeq ($(shell command -v npm),)
agents node-tools:
	@echo "WARNING: npm is missing, so the tests that drive programs from npm will be skipped." >&2
else
agents: $(AGENTS)/node_modules/.installed
node-tools: $(NODE_TOOLS)/node_modules/.installed
endif

$(AGENTS)/node_modules/.installed: $(AGENTS)/package-lock.json
	cd $(AGENTS) && npm ci --ignore-scripts --no-audit --no-fund
	node $(AGENTS)/node_modules/@anthropic-ai/claude-code/install.cjs
	node $(AGENTS)/node_modules/opencode-ai/postinstall.mjs
	@touch $@

$(NODE_TOOLS)/node_modules/.installed: $(NODE_TOOLS)/package-lock.json
	cd $(NODE_TOOLS) && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
