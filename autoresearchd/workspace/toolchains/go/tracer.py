"""Seeing which lines of Go run.

`go tool cover` adds a counter to each block. Before Go 1.20 only a test can report those, so each is made to leave a
mark instead, which works however the code is built and run.
"""

import re
import shutil
import subprocess

from autoresearchd.workspace.toolchains.tracer import FOLDER_VARIABLE, Trace, TracedLine, Tracer

_PACKAGE = re.compile(rb"(?m)^package\s+\w+")
_IMPORTS = rb'\g<0>; import autoresearchOs "os"; import autoresearchStrconv "strconv"'
_POSITION = re.compile(rb"(?m)^\t\t(?P<first>\d+), (?P<last>\d+), 0x[0-9a-f]+, // \[(?P<block>\d+)\]$")
_DEFINITION = """
func {counters}Mark(block int) {{
	if {counters}.Count[block] != 0 {{
		return
	}}
	{counters}.Count[block] = 1
	if folder := autoresearchOs.Getenv("{variable}"); folder != "" {{
		autoresearchOs.WriteFile(folder+"/{name}-"+autoresearchStrconv.Itoa(block), nil, 0600)
	}}
}}
"""


class GoTracer(Tracer):
    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._blocks: dict[int, range] = {}  # The lines of each.

    def prepare(self) -> None:
        if not shutil.which("go"):
            return
        counters = f"autoresearch_{self.trace.name}"
        command = ["go", "tool", "cover", "-mode=set", f"-var={counters}", str(self.trace.file)]
        source = subprocess.run(command, cwd="/", capture_output=True, check=False).stdout
        for position in _POSITION.finditer(source):
            self._blocks[int(position["block"])] = range(int(position["first"]), int(position["last"]) + 1)
        if not self._blocks:
            return
        source = re.sub(rf"{counters}\.Count\[(\d+)\] = 1".encode(), rf"{counters}Mark(\1)".encode(), source)
        source = _PACKAGE.sub(_IMPORTS, source, count=1)
        definition = _DEFINITION.format(counters=counters, variable=FOLDER_VARIABLE, name=self.trace.name)
        self.trace.file.write_bytes(source + definition.encode())

    def results(self) -> list[TracedLine]:
        results = []
        for line in self.trace.lines:
            blocks = [block for block, lines in self._blocks.items() if line in lines]
            if blocks:
                results.append(TracedLine(any(map(self.trace.has_mark, blocks)), is_in_function=True))
        return results
