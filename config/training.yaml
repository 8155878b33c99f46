# A training script laid out as karpathy/autoresearch is. `autoresearchd init` writes these keys for one.
# See docs/other-tools.md, also for how to seed it with AUTORESEARCH_SEED.

projects:
  - path: ~/work/autoresearch
    goal: >-
      Train a better model, by changing train.py. Keep to the training time, data and evaluation that prepare.py
      fixes, print its result unchanged, and leave the seeding as it is.
    setup: ["uv sync"]  # Each worktree gets its own environment. The data stays where prepare.py put it.
    metric:
      name: val_bpb
      command: uv run train.py
      direction: lower
      slow: true  # One run drops most changes. Only one that looks better is measured in pairs.
    scope: ["train.py"]
    unfrozen: ["train.py"]  # A file that a command names is frozen otherwise.
    frozen: ["/prepare.py"]  # The evaluation. If you change it, a new segment begins.
    critic: true  # train.py prints the metric, so a second agent reads each winning diff.
    time_limit_minutes: 10  # For the agent, and for each run: five minutes of training, plus compiling and evaluating.
    stuck: {action: continue}  # Every change is to the same file, and most lose.
    stop: {without_gain: 1000}  # The default of 20 would end the night early.

# With an API key, the default of $10 a day may last only five experiments.
# budget: {daily_usd: 40}
