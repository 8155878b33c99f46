# A first night on a Claude subscription: your Claude config and two Go services, with every default.
#
#   1. Save this as ~/.claude/autoresearch.yaml, with your own paths, and run `go mod download` in each service.
#   2. autoresearchd init ~/.claude   makes that folder a repository, without your login and transcripts
#   3. autoresearchd doctor           proves that each project can run, spending nothing
#   4. autoresearchd install          from now on, opening Claude Code starts the daemon
#   5. autoresearchd report           in the morning

projects:
  # Nothing to measure, so a model judges each change. Winners are stacked, and wait for `autoresearchd accept`.
  - path: ~/.claude
    benchmarks: []
    time_limit_minutes: 5

  # These must pass, and their wall time is what gets better. A winner is merged, unless a second agent finds
  # an input on which it behaves differently, or that it weakens the code. You can go on committing meanwhile.
  - path: ~/work/billing
    benchmarks: ["go test ./...", "go build ./..."]
    time_limit_minutes: 10

  - path: ~/work/accounts
    benchmarks: ["go test ./...", "go build ./..."]
    time_limit_minutes: 10

# A project whose last three experiments failed on the same files waits for your answer. To let it go on through the
# night instead, give it `stuck: {action: continue}`.

# No experiment starts with 30% or less of a window of your plan left (`quota_remaining_pct`). Experiments run by day
# too. To keep the morning's 5-hour window whole, add a line such as `hours: "22:00-03:00"`.
token_threshold:
  context_remaining_pct: 60  # Nor while your own session has used 40% of its context or more.
  api_budget_usd: 5.00       # On a subscription, this counts only until the quota is known.
