"""Logs that a test writes itself, and reading what the product makes of one."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

OTHER_TOOLS = Path(__file__).parents[1] / "fixtures" / "other-tools"
PI = (OTHER_TOOLS / "pi.jsonl").read_text()


def line(kind, time=None, **fields):
    """Return one row of the project `app`, as a line of the log."""
    if time is None:
        time = datetime.now(UTC)
    row = {"v": 1, "type": kind, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ"), "project": "app"}
    return json.dumps(row | fields) + "\n"


def seed(world, text):
    """Make `text` the whole log."""
    world.state.mkdir(exist_ok=True)
    (world.state / "log.jsonl").write_text(text)


def section(prompt, heading):
    """Return the part of a prompt under `heading`, a regular expression. The prompt must have such a part."""
    up_to_the_next_heading = rf"(?s)## {heading}\n.*?(?=\n\n## |\Z)"
    found = re.findall(up_to_the_next_heading, prompt)
    assert found, f"no section {heading} in\n{prompt}"
    return "".join(found)
