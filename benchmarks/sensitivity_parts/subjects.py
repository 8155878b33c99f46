"""What is measured: a few files, with the commands that build and run them."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
PYTHON = shlex.quote(sys.executable)


@dataclass(frozen=True)
class Language:
    tool: str
    work_file: str
    command: str
    comment: str  # A line that is a comment, and differs with `number`.
    constant: str  # A line that is code, does nothing, and differs with `number`.


LANGUAGES = {
    "python": Language(sys.executable, "work.py", f"{PYTHON} bench.py", "# Trial {number}.", "TRIAL = {number}"),
    "node": Language("node", "work.js", "node bench.js", "// Trial {number}.", "const TRIAL = {number};"),
    "go": Language("go", "work.go", "./ranking", "// Trial {number}.", "const TRIAL = {number}"),
    "rust": Language("rustc", "work.rs", "./ranking", "// Trial {number}.", "const TRIAL: u64 = {number};"),
}
JIT_COMPILED = {"node"}


@dataclass(frozen=True)
class Subject:
    files: dict[str, bytes]
    work_file: str  # The one that has the constant `ROUNDS`.
    command: str
    build: str | None = None

    def with_constant(self, name, value):
        """Return a copy in which a whole-number constant of the work file has another value."""
        text = self.files[self.work_file].decode()
        text, found = re.subn(rf"\b({name}(: u64)? = )\d+", rf"\g<1>{value}", text)
        assert found == 1, f"{self.work_file} must set {name} once"
        return self.with_files({self.work_file: text.encode()})

    def with_line(self, line):
        """Return a copy whose work file ends in one more line."""
        return self.with_files({self.work_file: self.files[self.work_file] + f"\n{line}\n".encode()})

    def with_files(self, files):
        return replace(self, files=self.files | files)

    def write(self, folder):
        for name, content in self.files.items():
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def install(self, folder, env):
        """Write the files and build them, so that the command can run in `folder`."""
        self.write(folder)
        if self.build:
            subprocess.run(self.build, shell=True, cwd=folder, env=env, check=True)


def program(language, go_cache):
    """Return the program that is written in this language, not yet sized to the machine."""
    facts = LANGUAGES[language]
    return Subject(_files_in(language), facts.work_file, facts.command, _build_command(language, go_cache))


def suite(go_cache):
    return Subject(_files_in("suite"), "work.go", f"GOCACHE={go_cache} go test -run '^$' -bench .")


def _files_in(name):
    return {file.name: file.read_bytes() for file in (PROGRAMS / name).iterdir() if file.is_file()}


def is_installed(language):
    return shutil.which(LANGUAGES[language].tool) is not None


def _build_command(language, go_cache):
    if language == "go":
        return f"GOCACHE={go_cache} go build -buildvcs=false -o ranking ."
    if language == "rust":
        return f"{_real_rustc()} -C opt-level=2 -C codegen-units=1 -o ranking bench.rs"
    return None


def _real_rustc():
    """The `rustc` on PATH may be rustup's proxy, which finds no toolchain from a temporary home."""
    sysroot = subprocess.run(["rustc", "--print", "sysroot"], capture_output=True, text=True, check=True).stdout
    return shlex.quote(f"{sysroot.strip()}/bin/rustc")
