# From a failing state to none, one repair an experiment.
# See docs/modes.md#fix.

projects:
  - path: ~/work/billing
    mode: fix
    setup: ["uv sync"]
    benchmarks:  # One tool each, in any order.
      - uv run mypy src
      - uv run pytest -q
      - uv run ruff check src
    stuck: {action: continue}  # Many repairs lie in one file.
