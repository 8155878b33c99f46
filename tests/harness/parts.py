"""A sample whose score is the sum of three files, so that winners can be independent or depend on each other."""

from harness.world import says

PARTS = {"a": "10\n", "b": "10\n", "c": "10\n", "bench.sh": 'echo "METRIC score=$(($(cat a) + $(cat b) + $(cat c)))"'}


def lowers(name, value=5, **answer):
    return f"echo {value} > {name}\n{says(**{'description': f'lower {name}'} | answer)}"
