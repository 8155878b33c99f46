"""Which part of a run counts as its wall time.

`go test` links every test program anew, which can take far longer than the tests. So where it is one of the commands,
the time that it reports for its tests is taken instead of its own, and `go build` and `go vet` only have to pass.
"""

import re

_GO = re.compile(r"(?:\w+=\S+\s+)*(?:\S*/)?go\s+(test|build|vet)(?:\s[^;&|\n]*)?")
_PACKAGE_PASSED = re.compile(r"ok\s+\S+\s+([0-9]+\.[0-9]+)s(?:\s.*)?")
_BRIEF_SECONDS = 0.1


class Stopwatch:
    """For one run of some commands: `feed` it each command's lines, and `stop` it after each."""

    def __init__(self, commands: list[str]) -> None:
        self._has_go_tests = has_go_tests(commands)
        self._reported: float | None = None
        self.seconds = 0.0

    def feed(self, line: str) -> None:
        if self._has_go_tests and (passed := _PACKAGE_PASSED.fullmatch(line)):
            self._reported = (self._reported or 0.0) + float(passed[1])

    def stop(self, command: str, seconds: float) -> None:
        verb = _go_verb(command) if self._has_go_tests else None
        if verb == "test" and self._reported is not None:
            self.seconds += self._reported
        elif verb in (None, "test"):
            self.seconds += seconds
        self._reported = None


def has_go_tests(commands: list[str]) -> bool:
    return "test" in map(_go_verb, commands)


def too_brief(commands: list[str], seconds: float) -> str | None:
    """Go reports whole milliseconds, and a test program takes a few to start."""
    if seconds >= _BRIEF_SECONDS or not has_go_tests(commands):
        return None
    return (
        f"The tests take only {seconds * 1000:.0f} ms, and compiling is not timed, so experiments have little to gain. "
        "Add a test that does real work, or set `metric` to a benchmark's figure."
    )


def _go_verb(command: str) -> str | None:
    match = _GO.fullmatch(command)
    return match[1] if match else None
