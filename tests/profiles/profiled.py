"""Reading the profile in a prompt."""

import re

SPIN = """\
import re


def scan(text):
    for _ in range(40):
        re.findall("[a-z]+", text)


def light():
    return sum(range(20_000))


def work():
    light()
    scan("some words " * 500)
"""


def repeating(function):
    """A script that runs for as long on any machine. py-spy can miss a brief one."""
    return f"import lib, time\nwhile time.process_time() < 0.4:\n    lib.{function}()\n"


BENCH = repeating("work")


def python_app(world, files=None, **keys):
    """Its metric is a time that never varies, so that a verdict is quick."""
    usual = {
        "lib.py": SPIN,
        "bench.py": BENCH,
        "bench.sh": 'set -e\npython3 bench.py\necho "METRIC time_ms=$(cat value.txt)"\n',
        ".gitignore": "__pycache__\n",
    }
    metric = {"name": "time_ms", "command": "sh bench.sh", "direction": "lower"}
    return world.app(usual | (files or {}), **({"metric": metric, "frozen": ["bench.py"]} | keys))


def in_prompt(world, number=1):
    """The prompt's section, or None if it has none."""
    found = re.search(r"(?ms)^## Profile\n\n(.*?)\n\n#", world.saved(number, "prompt.md"))
    return found and found[1]


def items(profile, heading):
    after_heading = profile.split(f"\n\n{heading}")[1]
    return after_heading.split("\n\n")[0].split("\n- ")[1:]
