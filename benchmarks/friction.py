"""Times `friction` on two gigabytes of made-up transcripts, and exits 1 if it is too slow or takes too much memory.

python benchmarks/friction.py [GIGABYTES]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

FIRST_SECONDS = 60
LATER_SECONDS = 1
MOST_MEGABYTES = 200

TURNS_IN_A_SESSION = 12
CALLS_IN_A_TURN = 8
LONG_LINE_BYTES = 20_000_000
OUTPUT = 'def total(rows):\n    return sum(row["amount"] for row in rows)\n' * 60

dice = random.Random(0)
VOCABULARY = ["".join(dice.choices("abcdefghilmnoprstu", k=7)) for _ in range(3000)]


def line(kind: str, content: object, **more: object) -> str:
    message = {"id": str(uuid.uuid4()), "content": content, "usage": {"input_tokens": 900, "output_tokens": 200}}
    about = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": datetime.now(UTC).isoformat(), "cwd": "/work/app"}
    return json.dumps(about | {"message": message} | more, separators=(",", ":")) + "\n"


def call(command: str, output: str = OUTPUT) -> str:
    use = {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": command, "content": output}
    return line("assistant", [use]) + line("user", [result], toolUseResult={"stdout": output})


def words(count: int) -> str:
    return " ".join(dice.sample(VOCABULARY, count))


def session() -> str:
    parts = []
    for _ in range(TURNS_IN_A_SESSION):
        rider = f" Never {words(3)}." if dice.random() < 0.2 else ""
        parts.append(line("user", f"Change the {words(12)}.{rider}"))
        parts += [call(f"make {words(2)}") for _ in range(CALLS_IN_A_TURN)]
    if dice.random() < 0.05:
        parts += [call("npm install"), line("user", "use pnpm, not npm"), call("pnpm install")]
    return "".join(parts)


def write_transcripts(folder: Path, size: float) -> None:
    folder.mkdir(parents=True)
    with (folder / "long.jsonl").open("w") as file:
        file.write(line("user", "Show the log"))
        file.write('{"type":"user","message":{"content":"')
        for _ in range(LONG_LINE_BYTES // 1000):  # In pieces: a child starts with this process's peak of memory.
            file.write("x" * 1000)
        file.write('"}}\n')
    while size > 0:
        size -= (folder / f"{uuid.uuid4()}.jsonl").write_text(session())


def write_skills(folder: Path) -> None:
    for name in VOCABULARY[:10]:
        (folder / name).mkdir(parents=True)
        (folder / name / "SKILL.md").write_text(f"---\ndescription: {words(20)}\n---\n")


def is_within_limits(label: str, home: Path, most_seconds: float) -> bool:
    command = [sys.executable, "-m", "autoresearchd", "friction", "--json"]
    start = time.monotonic()
    child = subprocess.Popen(command, env={"HOME": str(home)}, stdout=subprocess.PIPE)
    printed = child.stdout.read()
    _pid, _status, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - start
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{label:<24}{seconds:6.2f} s, {usage.ru_utime + usage.ru_stime:6.2f} s of CPU, {megabytes:4.0f} MB")
    if "pnpm" not in json.loads(printed)[0]["summary"]:
        sys.exit("The planted friction does not lead the list.")
    return seconds < most_seconds and megabytes < MOST_MEGABYTES


def main() -> None:
    gigabytes = float(sys.argv[1]) if len(sys.argv) > 1 else 2.0
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        folder = home / ".claude/projects/app"
        write_transcripts(folder, gigabytes * 1e9)
        write_skills(home / ".claude/skills")
        passed = [is_within_limits("at first", home, FIRST_SECONDS)]
        passed.append(is_within_limits("with nothing new", home, LATER_SECONDS))
        (folder / "new.jsonl").write_text(session())
        passed.append(is_within_limits("with a new session", home, LATER_SECONDS))
    if not all(passed):
        sys.exit(
            f"Missed: the limits are {FIRST_SECONDS} s at first, {LATER_SECONDS} s later, and {MOST_MEGABYTES} MB."
        )


if __name__ == "__main__":
    main()
