"""An agent without a model: it tunes parameters, one at a time, to a setting that no neighbour beats."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from autoresearchd.agents.protocol import Ending, Reply, Task
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import count, one_line
from autoresearchd.config import schema
from autoresearchd.config.digests import digest
from autoresearchd.config.schema import Parameter
from autoresearchd.workspace.path_rules import PathRules
from autoresearchd.workspace.workspace import Workspace

_FILE_MODES = ("100644", "100755")

Reader = Callable[[str], bytes]


@dataclass(frozen=True)
class Move:
    parameter: Parameter
    old: str
    new: str
    settings: list[str]  # Fingerprints of all the values, before and after.


class Sweep:
    def __init__(self, settings: schema.Agent) -> None:
        self._parameters = settings.parameters

    def check(self, workspace: Workspace) -> None:
        read = committed(workspace, workspace.tip())
        for parameter in self._parameters:
            text = _text(read(parameter.file))
            if not PathRules(workspace.project, []).is_editable(parameter.file):
                raise Blocked(f"The sweep may not change {one_line(parameter.file)}. Correct `scope` or `frozen`.")
            for value in parameter.values:
                if _values_in(_with_value(text, parameter, value), parameter) != [value]:
                    raise Blocked(
                        f"Once {parameter.file} holds the sweep's value {one_line(value)!r}, the pattern "
                        f"`{parameter.pattern}` does not read that back. Make its group match every one of `values`."
                    )

    def run(self, task: Task) -> Reply:
        task.on_cost(0.0)
        move = next_move(self._parameters, committed(task.workspace, task.worktree.commit), task.tried)
        if move is None:
            return Reply(Ending.FINISHED)
        file = task.worktree.folder / move.parameter.file
        text = _text(file.read_bytes())
        file.write_bytes(_with_value(text, move.parameter, move.new).encode(errors="surrogateescape"))
        description = f"set {_name(text, move.parameter)} from {move.old} to {move.new}"
        task.on_activity(description)
        return Reply(Ending.FINISHED, {"description": description}, settings=move.settings)


def next_move(parameters: list[Parameter], read: Reader, tried: Mapping[str, bool]) -> Move | None:
    """A parameter that has been moved is followed to its end before the next is taken up."""
    texts = [_text(read(parameter.file)) for parameter in parameters]
    now = [text[slice(*_span(text, parameter))] for text, parameter in zip(texts, parameters, strict=True)]

    def fingerprint(values: list[str]) -> str:
        named = zip(parameters, map(_canonical, values), strict=True)
        return digest(sorted((each.file, each.pattern, value) for each, value in named))

    def moves(index: int) -> list[Move]:
        return [
            Move(
                parameters[index],
                now[index],
                new,
                [fingerprint(now), fingerprint([*now[:index], new, *now[index + 1 :]])],
            )
            for new in _neighbours(now[index], parameters[index].values)
        ]

    tried = tried if tried.get(fingerprint(now)) else {}  # The user has set a value by hand.
    axes = sorted(map(moves, range(len(now))), key=lambda axis: all(move.settings[1] not in tried for move in axis))
    return next((move for axis in axes for move in axis if move.settings[1] not in tried), None)


def committed(workspace: Workspace, commit: str) -> Reader:
    entries = workspace.repository.entries(commit)

    def read(path: str) -> bytes:
        if path not in entries or entries[path].mode not in _FILE_MODES:
            raise Blocked(f"The sweep's {one_line(path)} is no tracked file. Commit it, or correct `agent.parameters`.")
        return workspace.repository.content(entries[path].object)

    return read


def _neighbours(current: str, values: list[str]) -> list[str]:
    """For numbers, the next above and the next below. For anything else, all the others."""
    others = [value for value in values if _canonical(value) != _canonical(current)]
    here, numbers = (
        _number(current),
        sorted((number, value) for value in others if (number := _number(value)) is not None),
    )
    if here is None:
        return others
    above, below = (
        [value for number, value in numbers if number > here],
        [value for number, value in numbers if number < here],
    )
    return above[:1] + below[-1:] + [value for value in others if _number(value) is None]


def _number(value: str) -> Decimal | None:
    try:
        return number if (number := Decimal(value)).is_finite() and abs(number.adjusted()) < 1000 else None
    except InvalidOperation:
        return None


def _canonical(value: str) -> str:
    """`1e-3` and `0.001` are one setting."""
    number = _number(value)
    return value if number is None else str(number.as_integer_ratio())


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _matches(text: str, parameter: Parameter) -> list[re.Match[str]]:
    """Patterns see neither a byte order mark nor the CR of a CRLF, and `^` and `$` match at every line."""
    plain = text.replace("\r\n", "\n").removeprefix("\ufeff")
    return [match for match in re.finditer(parameter.pattern, plain, re.MULTILINE) if match[1] is not None]


def _values_in(text: str, parameter: Parameter) -> list[str]:
    return [match[1] for match in _matches(text, parameter)]


def _span(text: str, parameter: Parameter) -> tuple[int, int]:
    if len(found := _matches(text, parameter)) != 1:
        raise Blocked(
            f"The sweep's pattern `{parameter.pattern}` matches {count(len(found), 'time')} in {parameter.file}. "
            "Make it match exactly once."
        )
    mark = int(text.startswith("\ufeff"))
    line_ends = [match.start() - number for number, match in enumerate(re.finditer("\r\n", text[mark:]))]
    start, end = (mark + place + bisect_left(line_ends, place) for place in found[0].span(1))
    return start, end


def _with_value(text: str, parameter: Parameter, value: str) -> str:
    start, end = _span(text, parameter)
    return text[:start] + value + text[end:]


def _name(text: str, parameter: Parameter) -> str:
    """The last word on the line before the value, which is mostly the parameter's name."""
    before = text[: _span(text, parameter)[0]].rpartition("\n")[2]
    words = re.findall(r"[^\W\d][\w.-]*", re.sub(r":\s*\w+\s*=", "=", before))  # Not its type.
    return f"{words[-1]} in {parameter.file}" if words else f"the value in {parameter.file}"
