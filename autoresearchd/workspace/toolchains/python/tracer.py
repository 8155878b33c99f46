"""Seeing which lines of Python run, by a call that is put before their statements.

That needs nothing installed, and no variable such as PYTHONPATH, which the traced command may well set itself.
"""

import ast

from autoresearchd.workspace.toolchains.tracer import FOLDER_VARIABLE, Trace, TracedLine, Tracer

_MARK = "_autoresearch_mark"
_DEFINITION = """
def {mark}(number, seen=set(), os=__import__("os")):
    if number not in seen and {variable!r} in os.environ:
        seen.add(number)
        os.close(os.open("%s/{name}-%d" % (os.environ[{variable!r}], number), os.O_CREAT | os.O_WRONLY))
"""
_BLOCKS = ("body", "orelse", "finalbody")

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class PythonTracer(Tracer):
    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._statements: dict[int, ast.stmt] = {}  # The innermost one of each line.
        self._in_functions: set[int] = set()

    def prepare(self) -> None:
        source = self.trace.file.read_bytes()
        try:
            module = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):  # It may be for a later Python than ours.
            return
        self._find_statements(module)
        self._add_marks(module)
        shebang = source.partition(b"\n")[0] if source.startswith(b"#!") else b""
        self.trace.file.write_bytes(shebang + b"\n" + ast.unparse(module).encode())

    def results(self) -> list[TracedLine]:
        return [
            TracedLine(self.trace.has_mark(statement.lineno), is_in_function=line in self._in_functions)
            for line, statement in self._statements.items()
            if not _must_stay_first(statement)
        ]

    def _find_statements(self, module: ast.Module) -> None:
        for node in ast.walk(module):  # From the outside in.
            if isinstance(node, ast.stmt):
                lines = self.trace.lines.intersection(_lines_of(node))
                self._statements |= dict.fromkeys(lines, node)
                if isinstance(node, _Function):
                    self._in_functions |= lines

    def _add_marks(self, module: ast.Module) -> None:
        """A function's own lines, such as a decorator, count as run only once it is called."""
        wanted = {statement for statement in self._statements.values() if not _must_stay_first(statement)}
        for block in _blocks_of(module):
            for statement in wanted.intersection(block):
                mark = ast.parse(f"{_MARK}({statement.lineno})").body[0]
                if isinstance(statement, _Function):
                    _prepend(statement.body, mark)
                else:
                    block.insert(block.index(statement), mark)
        definition = _DEFINITION.format(mark=_MARK, variable=FOLDER_VARIABLE, name=self.trace.name)
        _prepend(module.body, ast.parse(definition).body[0])


def _lines_of(statement: ast.stmt) -> range:
    parts = [statement, *getattr(statement, "decorator_list", [])]
    return range(min(part.lineno for part in parts), (statement.end_lineno or 0) + 1)


def _blocks_of(module: ast.Module) -> list[list[ast.stmt]]:
    fields = [getattr(node, name, None) for node in ast.walk(module) for name in _BLOCKS]
    return [field for field in fields if isinstance(field, list)]


def _prepend(block: list[ast.stmt], statement: ast.stmt) -> None:
    place = 0
    while place < len(block) and _must_stay_first(block[place]):
        place += 1
    block.insert(place, statement)


def _must_stay_first(statement: ast.stmt) -> bool:
    """A docstring, or an import from `__future__`."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
