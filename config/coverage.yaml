# Raise test coverage. The agent adds test files, and can change nothing that exists.
# See docs/projects.md#test-coverage-as-the-goal.

projects:
  - path: ~/work/billing
    goal: >-
      Raise the test coverage of src/ by adding a test file. Each test must assert what the code's users rely on:
      running a line is not testing it. If you find a bug, leave it untested, and tell us in `question`.
    link: [.venv]  # It has pytest and coverage.
    benchmarks: ["PYTHONPATH=$PWD/src .venv/bin/python -m pytest -q"]
    metric:
      name: coverage
      # With `--source`, a module that no test imports counts too.
      command: >-
        PYTHONPATH=$PWD/src .venv/bin/python -m coverage run --branch --source=src -m pytest -q &&
        echo "METRIC coverage=$(.venv/bin/python -m coverage report --format=total --precision=2)"
      direction: higher
      bounds: [0, 100]
      target: 95  # Then the project is done.
    scope: [tests/]
    new_tests: ["tests/**/test_*.py"]  # Existing tests stay frozen, as do conftest.py and coverage's settings.
    frozen: [/src/]  # No deleted code and no `pragma: no cover`, not even by a test as it runs.
    critic: true  # A test that asserts nothing raises the number too. Only a reader can tell.
