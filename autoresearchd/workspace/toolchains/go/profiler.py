"""Profiling Go with its own profiler.

`go test -cpuprofile` refuses several packages, so `-exec` hands the flag to each test program instead. Any other
program has no such flag, and is built anew with a call at the start of its `main`.
"""

import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from autoresearchd.workspace.toolchains.profiler import Frame, Profiler, Stack

_FOLDER_VARIABLE = "AUTORESEARCH_PROFILE_DIR"
_SECONDS_TO_READ = 60

_GO_TEST = re.compile(r"\bgo\s+test\s(?!.*-c\b)")
_RUN_TEST = f"""\
#!/bin/sh
program=$1
shift
case $program in
  *.test) exec "$program" "-test.cpuprofile=${_FOLDER_VARIABLE}/$$.pprof" "$@" ;;
  *) exec "$program" "$@" ;;
esac
"""

_PACKAGE = re.compile(rb"(?m)^package\s+main\b")
_IMPORTS = rb'\g<0>; import autoresearchOs "os"; import autoresearchPprof "runtime/pprof"'
_MAIN = re.compile(rb"(?m)^func main\(\)\s*\{")
_START = rb"\g<0> autoresearchStart(); defer autoresearchPprof.StopCPUProfile();"
_EXIT = re.compile(rb"\bos\.Exit\(")
_EXIT_AFTER_SAVING = b"autoresearchExit(os.Exit)("
_DEFINITIONS = f"""
func autoresearchStart() {{
	if file, err := autoresearchOs.CreateTemp(autoresearchOs.Getenv("{_FOLDER_VARIABLE}"), "*.pprof"); err == nil {{
		autoresearchPprof.StartCPUProfile(file)
	}}
}}

func autoresearchExit(exit func(int)) func(int) {{
	return func(code int) {{ autoresearchPprof.StopCPUProfile(); exit(code) }}
}}
""".encode()

_SAMPLE = re.compile(r"(?m)^ *\d+ +(?P<nanoseconds>\d+): (?P<locations>[\d ]+)$")
_LOCATION = re.compile(
    r"(?m)^ *(?:(?P<id>\d+): 0x\w+ (?:M=\d+ )?(?:\[F\] )?)?"
    r"(?P<function>\S+?(?:\[.*\]\S*)?) (?P<file>.+?):(?P<line>\d+)(?::\d+)? s=\d+"
)
_PACKAGE_PATH = re.compile(r"^(?:[^\[(]*/)?[^.]*\.")


class GoProfiler(Profiler):
    name = "pprof"
    why_empty = "the command runs no Go that was built in the worktree, or too briefly"

    @staticmethod
    def problem() -> str | None:
        if not shutil.which("go"):
            return "go is not installed"
        return None

    @staticmethod
    def needs_own_build(commands: list[str]) -> bool:
        return not any(_GO_TEST.search(command) for command in commands)

    def prepare_build(self, sources: list[Path]) -> None:
        for file in sources:
            if file.suffix == ".go":
                _profile_main(file)

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        script = self.write("run-test", _RUN_TEST)
        return {
            "GOFLAGS": f"{environment.get('GOFLAGS', '')} -exec={script}",
            _FOLDER_VARIABLE: str(self.recording.folder_as_seen),
        }

    def stacks(self) -> Iterator[Stack]:
        for file in self.new_files("*.pprof"):
            command = ["go", "tool", "pprof", "-raw", "-symbolize=none", str(file)]
            done = subprocess.run(command, cwd="/", capture_output=True, check=False, timeout=_SECONDS_TO_READ)
            yield from _stacks(done.stdout.decode(errors="replace"))


def _profile_main(file: Path) -> None:
    """Every line keeps its number."""
    source = file.read_bytes()
    if not (_PACKAGE.search(source) and _MAIN.search(source)):
        return
    source = _PACKAGE.sub(_IMPORTS, source, count=1)
    source = _MAIN.sub(_START, source, count=1)
    source = _EXIT.sub(_EXIT_AFTER_SAVING, source)
    file.write_bytes(source + _DEFINITIONS)


def _stacks(raw: str) -> Iterator[Stack]:
    samples, _, locations = raw.partition("\nLocations\n")
    frames = _frames_by_location(locations)
    for sample in _SAMPLE.finditer(samples):
        innermost_first = [frame for location in sample["locations"].split() for frame in frames[location]]
        yield Stack(tuple(reversed(innermost_first)), int(sample["nanoseconds"]) / 1e9)


def _frames_by_location(locations: str) -> dict[str, list[Frame]]:
    """A line without an id is the function into which the one before it was inlined."""
    frames = defaultdict(list)
    location = ""
    for found in _LOCATION.finditer(locations):
        location = found["id"] or location
        function = _PACKAGE_PATH.sub("", found["function"])
        frames[location].append(Frame(function, found["file"], int(found["line"])))
    return frames
