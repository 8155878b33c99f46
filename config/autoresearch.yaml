# Save as ~/.claude/autoresearch.yaml. Only `path` and something to measure are needed.
# `autoresearchd config` prints every key with its default; docs/config.md explains them.

projects:
  # The simplest project: these must pass, and their wall time is what gets better.
  - path: ~/work/billing
    benchmarks: ["go test ./...", "go build ./..."]
    time_limit_minutes: 10

  # A project with a number of its own.
  - path: ~/work/parser
    goal: Parse large files faster. The public API must not change.
    setup: ["uv sync"]                # run in each fresh worktree
    benchmarks: ["uv run pytest -q"]
    metric:
      command: uv run bench/parse.py  # prints METRIC parse_ms=41.2 and METRIC peak_mb=180
      name: parse_ms
      direction: lower
      min_effect: 2%
    guards:
      - {name: peak_mb, direction: lower, max_regression: 5%}  # over all merges together
    scope: ["src/"]
    merge: review                     # hold winners until `autoresearchd accept`

budget:
  daily_usd: 10
  experiment_usd: 2
