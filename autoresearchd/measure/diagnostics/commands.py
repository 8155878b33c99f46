"""Reads what a command's words add to its output: above all the order of its tools, which silent ones do not show."""

import re
from collections.abc import Iterable

from autoresearchd.measure.diagnostics.model import Stage, Tool, tool_of

# The order to assume where nothing gives it. Tools of one rank are in no order.
_USUAL_RANK: dict[str, int] = {
    Tool.GO: 0,
    Tool.CARGO: 0,
    Tool.MYPY: 1,
    Tool.TSC: 1,
    Tool.PYTEST: 2,
    Tool.UNITTEST: 2,
    Tool.GO_TEST: 2,
    Tool.CARGO_TEST: 2,
    Tool.JEST: 2,
    Tool.VITEST: 2,
    Tool.GO_VET: 3,
    Tool.CLIPPY: 3,
    Tool.RUFF: 3,
    Tool.ESLINT: 3,
    Tool.RUFF_FORMAT: 4,
}

# Calls that compile before they do their own work. Any other subcommand of go or cargo counts as the compiler alone.
_COMPILING_CALLS: dict[str, list[str]] = {
    "go test": [Tool.GO, Tool.GO_TEST],
    "go vet": [Tool.GO, Tool.GO_VET],
    "cargo test": [Tool.CARGO, Tool.CARGO_TEST],
    "cargo clippy": [Tool.CARGO, Tool.CLIPPY],
}

_STAGE_WORDS = {
    Stage.BUILD: "build|compile|compileall|cmake|gcc|javac|install",
    Stage.TYPES: "mypy|pyright|tsc|types|typecheck|type-check",
    Stage.TESTS: r"\w*tests?|jest|spec|rspec|tox|nox",
    Stage.LINT: r"\w*lint|ruff|flake8|clippy|vet|\w*fmt|format|prettier|black|shellcheck",
}

# Unlike `base.shell`, this cuts inside quotes too, and so finds the tools of `sh -c 'cd a && ruff . && mypy .'`.
_BETWEEN_STEPS = re.compile(r"&&|\|\||[;\n]")
_ECHO_MARKS = ("> ", "$ ", "+ ")  # Those of npm, yarn and `sh -x`. make echoes a command without a mark.

_LAUNCHER = r"(?:\w+=\S*|npx|(?:uv|poetry|pdm|pnpm|npm) (?:run|exec)|\S*python[\d.]* -m)"
_PROGRAM = r"pytest|unittest|mypy|tsc|eslint|jest|vitest|ruff format|ruff|(?:go|cargo) [a-z]+"
# The start of a step such as "CI=1 uv run .venv/bin/pytest -q".
_CALL = re.compile(rf"[ (]*(?:{_LAUNCHER} ){{0,6}}(?:\S*/)?(?P<program>{_PROGRAM})(?: |$)")


def tools_in_order(command: str, lines: Iterable[str]) -> list[str]:
    """Lists the tools that the command calls, and then those that its output echoes, each once."""
    tools = []
    for text in [command, *_possible_echoes(lines)]:
        for step in _BETWEEN_STEPS.split(text):
            tools += _tools_of_step(step)
    return list(dict.fromkeys(tools))


def only_tool(command: str) -> str | None:
    """Returns the tool that the command calls directly, if it does nothing else."""
    steps = [step for step in _BETWEEN_STEPS.split(command) if _does_work(step)]
    if len(steps) != 1:
        return None
    tools = _tools_of_step(steps[0])
    if not tools:
        return None
    return tools[-1]


def ends_with(command: str, tool: str) -> bool:
    last_step = _BETWEEN_STEPS.split(command.strip())[-1]
    return tool in _tools_of_step(last_step)


def precedes(first: str, second: str, orders: Iterable[list[str]]) -> bool:
    """Tells whether one tool runs before another, by the first order that names both, or else by custom."""
    first = tool_of(first)
    second = tool_of(second)
    for order in orders:
        if first in order and second in order:
            return order.index(first) < order.index(second)
    if first in _USUAL_RANK and second in _USUAL_RANK:
        return _USUAL_RANK[first] < _USUAL_RANK[second]
    return False


def guess_stage(command: str) -> Stage:
    for stage, words in _STAGE_WORDS.items():
        if re.search(rf"\b(?:{words})\b", command):
            return stage
    return Stage.TESTS


def _possible_echoes(lines: Iterable[str]) -> list[str]:
    """Returns the lines that are not indented, less the mark with which a script runner echoes a command."""
    echoes = []
    for line in lines:
        if line.startswith(_ECHO_MARKS):
            echoes.append(line.partition(" ")[2])
        elif not line.startswith((" ", "\t")):
            echoes.append(line)
    return echoes


def _does_work(step: str) -> bool:
    return bool(step.strip()) and not step.lstrip().startswith("cd ")


def _tools_of_step(step: str) -> list[str]:
    call = _CALL.match(step)
    if not call:
        return []
    program = call["program"]
    first_word = program.split()[0]
    if first_word in (Tool.GO, Tool.CARGO):
        return _COMPILING_CALLS.get(program, [first_word])
    return [program]
