# A review of your own code. In CI: `autoresearchd run billing --diff --fail-on high`.
# See docs/modes.md#security.

projects:
  - path: ~/work/billing
    mode: security
    goal: Find what an anonymous visitor, or a customer who is logged in, could do to other customers.
    scope: ["src/", "deploy/"]     # Where findings may lie.
    benchmarks: ["go test ./..."]  # Run only for the repairs of `--fix`.

budget:
  daily_usd: 25  # An audit takes at least 11 experiments.
