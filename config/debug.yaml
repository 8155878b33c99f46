# Find the cause of a symptom. `autoresearchd run billing --fix` also repairs what is confirmed.
# See docs/modes.md#debug.

projects:
  - path: ~/work/billing
    mode: debug
    goal: The monthly report crashes with an index error for customers who joined on the 31st.
    setup: ["uv sync"]
    benchmarks: ["uv run pytest -q"]  # A repair may not break what passes here.
