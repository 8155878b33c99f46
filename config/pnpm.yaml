# A TypeScript workspace with pnpm and Turbo. In such a repository, this command writes these keys:
#   autoresearchd init --yes --metric-command "pnpm run bench" --metric count_ms --direction lower
# See docs/projects.md#node-workspaces.

projects:
  - path: ~/work/shop
    benchmarks: ["pnpm run test"]  # A flaky test needs no setting: a run that fails is repeated.
    # With no metric, the wall time of the benchmarks counts, and with it every build that Turbo runs for them.
    metric:
      name: count_ms
      command: pnpm run bench  # Turbo's and Nx's result caches are off, so each run is a real one.
      direction: lower
    setup:
      - pnpm install --frozen-lockfile  # Never `link` node_modules: its packages lead back to your checkout.
      - pnpm run build  # Packages import each other's dist/, which git does not have.
    time_limit_minutes: 10
