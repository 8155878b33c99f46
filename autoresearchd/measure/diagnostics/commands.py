"""What a command's words add to its output: above all the order of tools, which silent ones do not show."""

import re
from collections.abc import Iterable

from autoresearchd.measure.diagnostics.model import Stage

# In the order to assume where nothing gives it. Tools on one line are in no order.
_USUAL = ["go|cargo", "mypy|tsc", "pytest|unittest|go test|cargo test|jest|vitest", "go vet|clippy|ruff|eslint"]
_RANK = {tool: rank for rank, tools in enumerate([*_USUAL, "ruff format"]) for tool in tools.split("|")}
_STEP = re.compile(r"&&|\|\||[;\n]")
_CALL = re.compile(
    r"[ (]*(?:(?:\w+=\S*|npx|(?:uv|poetry|pdm|pnpm|npm) (?:run|exec)|\S*python[\d.]* -m) ){0,6}(?:\S*/)?"
    r"(pytest|unittest|mypy|tsc|eslint|jest|vitest|ruff format|ruff|(?:go|cargo) [a-z]+)(?: |$)"
)
_STAGE_WORDS = {
    Stage.BUILD: "build|compile|compileall|cmake|gcc|javac|install",
    Stage.TYPES: "mypy|pyright|tsc|types|typecheck|type-check",
    Stage.TESTS: r"\w*tests?|jest|spec|rspec|tox|nox",
    Stage.LINT: r"\w*lint|ruff|flake8|clippy|vet|\w*fmt|format|prettier|black|shellcheck",
}


def named(command: str, lines: Iterable[str] = ()) -> list[str]:
    """npm, yarn and `sh -x` echo a command after a mark, and make echoes it bare."""
    echoes = (line[2:] if line[:2] in ("> ", "$ ", "+ ") else line for line in lines if line[:1] not in " \t")
    steps = (step for text in (command, *echoes) for step in _STEP.split(text))
    return list(dict.fromkeys(tool for step in steps for tool in _tools(step)))


def only_tool(command: str) -> str | None:
    """The tool that the command calls directly, if it does nothing else."""
    steps = [step for step in _STEP.split(command) if step.strip() and not step.lstrip().startswith("cd ")]
    tools = _tools(steps[0]) if len(steps) == 1 else []
    return tools[-1] if tools else None


def ends_with(command: str, tool: str) -> bool:
    return tool in _tools(_STEP.split(command.strip())[-1])


def precedes(first: str, second: str, orders: Iterable[list[str]]) -> bool:
    first, second = first.partition(" #")[0], second.partition(" #")[0]
    for order in orders:
        if first in order and second in order:
            return order.index(first) < order.index(second)
    return first in _RANK and second in _RANK and _RANK[first] < _RANK[second]


def guess_stage(command: str) -> Stage:
    return next(
        (stage for stage, words in _STAGE_WORDS.items() if re.search(rf"\b(?:{words})\b", command)), Stage.TESTS
    )


def _tools(step: str) -> list[str]:
    if not (call := _CALL.match(step)):
        return []
    compiler = call[1].split()[0]
    if compiler not in ("go", "cargo"):
        return [call[1]]
    tool = "clippy" if call[1] == "cargo clippy" else call[1]
    return [compiler, tool] if tool in _RANK else [compiler]
