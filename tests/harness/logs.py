"""Logs written by hand, and reading what the product makes of one."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

OTHER_TOOLS = Path(__file__).parents[1] / "fixtures" / "other-tools"
PI = (OTHER_TOOLS / "pi.jsonl").read_text()


def line(kind, time=None, **fields):
    stamp = (time or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")
    return json.dumps({"v": 1, "type": kind, "time": stamp, "project": "app", **fields}) + "\n"


def seed(world, text):
    world.state.mkdir(exist_ok=True)
    (world.state / "log.jsonl").write_text(text)


def section(prompt, heading):
    return "".join(re.findall(rf"(?s)## {heading}\n.*?(?=\n\n## |\Z)", prompt))
