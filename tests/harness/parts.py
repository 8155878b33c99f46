"""Changes for the scripted agent to make to a sample project."""

from harness.world import says

# Keys for a project that never stops to ask, and never repairs a candidate.
GO_ON = {"stuck": {"action": "continue"}, "stop": {"without_gain": 100_000}, "rework": 0}

# A sample whose score is the sum of three files, so that winners can be independent or depend on each other.
PARTS = {
    "a": "10\n",
    "b": "10\n",
    "c": "10\n",
    "bench.sh": 'echo "METRIC score=$(($(cat a) + $(cat b) + $(cat c)))"',
}


def lowers(name, value=5, **answer):
    """Return shell that lowers one of the files of `PARTS`."""
    answer.setdefault("description", f"lower {name}")
    return f"echo {value} > {name}\n{says(**answer)}"


def value(number, description, **more):
    """Return shell that sets the metric of the usual sample."""
    return f"echo {number} > value.txt\n{says(description=description, **more)}"
