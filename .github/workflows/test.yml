name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    container:
      image: debian:12 # .ci/run installs Debian's packages.
      options: --privileged --init # The tests make namespaces of their own.
    steps:
      - name: Install git and Python
        run: apt-get update -qq && apt-get install -y -qq ca-certificates git python3
      - name: Let the runner's kernel give out user namespaces
        run: echo 0 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: brew install tmux
      - run: make test-macos
      - run: make demo
        if: ${{ !cancelled() }}
