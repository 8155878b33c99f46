"""Recognising Python, Go, Node and Rust projects, and proposing commands that work in a fresh worktree of one."""

import os
import re
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autoresearchd.base import paths
from autoresearchd.base.text import json_object
from autoresearchd.git.repository import Repository
from autoresearchd.workspace.path_rules import is_outside
from autoresearchd.workspace.toolchains import node

_SETTINGS_FILES = (".env", ".env.test")
_PROBE_SECONDS = 60
_MOST_TESTS_READ = 20
_WHY_OUTSIDE = "Worktrees go outside the repository, where your test runner will not find them, nor they your packages."
_NO_RESULT_CACHE = "Turbo's and Nx's result caches are off for these commands: each run does all its tasks, builds too."


@dataclass
class Proposal:
    """Without tests there is no benchmark: nothing would stop a change that merely does less."""

    stack: str = ""
    benchmarks: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    copy: list[str] = field(default_factory=list)
    link: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    worktree_dir: str = ""
    variables: str = ""  # What any command of the project's must start with.


class Files:
    """What a worktree would have, which is what is committed, and what only the user's checkout has."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.folder, self.root = repository.folder, repository.root
        self._repository, self._commit = repository, commit
        self._entries = repository.entries(commit)
        self.tracked = {path: entry for path, entry in self._entries.items() if not is_outside(path)}

    def has(self, path: str) -> bool:
        """It may lie outside the project's folder."""
        return path in self._entries

    def matching(self, pattern: str) -> list[str]:
        return [path for path in self.tracked if re.search(pattern, path)]

    def text(self, path: str) -> str:
        entry = self.tracked.get(path)
        return self._repository.content(entry.object).decode(errors="replace") if entry else ""

    def mention(self, pattern: str) -> bool:
        return self._repository.git.maybe("grep", "-qIE", pattern, self._commit, "--", str(self.folder)) is not None

    def untracked(self, *names: str) -> list[str]:
        present = [name for name in names if (self.folder / name).exists()]
        return [name for name in present if not self.matching(rf"^{re.escape(name)}(/|$)")]


def propose(files: Files) -> Proposal:
    """For the first stack that has tests."""
    found = [proposal for detect in _STACKS if (proposal := detect(files))]
    chosen = next((each for each in found if each.benchmarks), found[0] if found else Proposal())
    chosen.copy += [name for name in files.untracked(*_SETTINGS_FILES) if (files.folder / name).is_file()]
    if others := [each.stack for each in found if each is not chosen and each.benchmarks]:
        chosen.notes.append(f"There are also tests for {' and '.join(others)}. Add their commands to the benchmarks.")
    return chosen


def _go(files: Files) -> Proposal | None:
    if "go.mod" not in files.tracked:
        return None
    return Proposal("Go", ["go test ./..."] if files.matching(r"_test\.go$") else [])


def _rust(files: Files) -> Proposal | None:
    if "Cargo.toml" not in files.tracked:
        return None
    if not files.mention(r"#\[[a-z_:]*test"):
        return Proposal("Rust", copy=files.untracked("Cargo.lock"))
    # The user's settings may name one build folder for all checkouts, and base and candidate must not share it.
    workspace = " --workspace" if "workspace" in _toml(files.text("Cargo.toml")) else ""
    return Proposal(
        "Rust",
        [f"cargo test --release --quiet{workspace} --target-dir target"],
        copy=files.untracked("Cargo.lock"),
        notes=["Tests inside source files are not frozen: the agent could weaken them. Those in tests/ are."],
    )


def _node(files: Files) -> Proposal | None:
    if "package.json" not in files.tracked:
        return None
    manifest, workspace = json_object(files.text("package.json")), node.workspace_root(files.folder)
    needed = _table(manifest, "dependencies") | _table(manifest, "devDependencies")
    top = workspace or files.folder
    manager, install = node.manager(
        each.name for each in top.iterdir() if files.has(os.path.relpath(each, files.folder))
    )
    proposal = Proposal("Node", _node_script(files, manager, "test"), notes=[_WHY_OUTSIDE])
    proposal.worktree_dir = paths.shorten(paths.outside_worktrees())
    if workspace or (needed and not files.untracked("node_modules")):
        proposal.setup.append(install)  # A workspace's links in node_modules would lead to the user's checkout.
    elif needed.keys() & {"vite", "vitest"}:  # These write in node_modules, and a link is read-only.
        proposal.copy += files.untracked("node_modules")
    else:
        proposal.link += files.untracked("node_modules")
    if any(files.has(os.path.relpath(top / name, files.folder)) for name in ("turbo.json", "turbo.jsonc", "nx.json")):
        proposal.notes.append(_NO_RESULT_CACHE)
    if workspace and top != files.folder and manager == "pnpm":
        proposal.setup.append('pnpm --filter "{.}..." run --if-present build')  # With the packages that it imports.
    elif workspace or os.path.normpath(str(manifest.get("main", "index.js"))) not in files.tracked:
        proposal.setup += _node_script(files, manager, "build")
    return proposal


def _node_script(files: Files, manager: str, name: str) -> list[str]:
    """The command for a script, if the manifest has it, or else the packages of a pnpm workspace do."""

    def has_script(manifest: str) -> bool:
        script = _table(json_object(files.text(manifest)), "scripts").get(name)
        return bool(script) and "no test specified" not in str(script)

    if has_script("package.json"):
        return [f"{manager} run {name}"]
    is_in_packages = files.has("pnpm-workspace.yaml") and any(map(has_script, files.matching(r"/package\.json$")))
    return [f"pnpm --recursive run {name}"] if is_in_packages else []


def _python(files: Files) -> Proposal | None:
    tests = files.matching(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
    if not tests and not files.matching(r"^(pyproject\.toml|setup\.cfg|requirements\.txt|[^/]*\.py)$"):
        return None
    is_src = bool(files.matching(r"^src/.*\.py$")) and "src/__init__.py" not in files.tracked
    proposal = Proposal("Python", scope=["src/"] if is_src else [])
    generated = [*files.folder.glob("[!.]*/_version.py"), *files.folder.glob("src/*/_version.py")]
    proposal.copy += files.untracked(*(str(path.relative_to(files.folder)) for path in generated))
    is_unittest = all("TestCase" in files.text(path) for path in tests[:_MOST_TESTS_READ])
    python, has_pytest = _interpreter(files, proposal, needs_pytest=not is_unittest)
    # An editable install points at the user's checkout. PYTHONPATH comes before it, in child processes too.
    proposal.variables = f"PYTHONPATH=$PWD{'/src' if is_src else ''} "
    if tests:
        runner = "pytest -q" if has_pytest or not is_unittest else _unittest(files, tests)
        proposal.benchmarks.append(f"{proposal.variables}{python} -m {runner}")
    return proposal


def _interpreter(files: Files, proposal: Proposal, *, needs_pytest: bool) -> tuple[str, bool]:
    """The command that starts Python, and whether it has pytest. What that takes is added to the proposal."""
    for name in files.untracked(".venv", "venv", "env"):
        if (python := files.folder / name / "bin" / "python").exists():
            proposal.link.append(name)
            return f"{name}/bin/python", _has_pytest(python)
    for folder in filter(None, (f"{files.root}/.venv", os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"))):
        if (python := Path(folder, "bin", "python")).exists():  # In full, since the daemon activates nothing.
            return shlex.quote(str(python)), _has_pytest(python)
    if "uv.lock" in files.tracked and shutil.which("uv"):
        proposal.setup.append("uv sync --frozen --quiet")
        return ".venv/bin/python", 'name = "pytest"' in files.text("uv.lock")
    wanted, has_pytest = _requirements(files), _has_pytest("python3")
    if not wanted and (has_pytest or not needs_pytest):
        return "python3", has_pytest
    proposal.setup += ["python3 -m venv .venv", f".venv/bin/pip install --quiet {shlex.join([*wanted, 'pytest'])}"]
    proposal.notes.append("Each worktree installs the dependencies anew. A .venv in your checkout would be quicker.")
    return ".venv/bin/python", True


def _requirements(files: Files) -> list[str]:
    """Arguments for pip."""
    lists = files.matching(r"^requirements([-_](dev|tests?))?\.txt$")
    arguments = [word for path in lists for word in ("-r", path)]
    manifest = _toml(files.text("pyproject.toml"))
    project = _table(manifest, "project")
    extras = [name for name in ("test", "tests", "dev") if name in _table(project, "optional-dependencies")]
    declared = project.get("dependencies") or extras or "poetry" in _table(manifest, "tool")
    if declared or "install_requires" in files.text("setup.py") + files.text("setup.cfg"):
        arguments += ["-e", f".[{extras[0]}]" if extras else "."]
    return arguments


def _unittest(files: Files, tests: list[str]) -> str:
    """Discovery does not enter a folder that is not a package."""
    folder = tests[0].partition("/")[0]
    is_found = folder == tests[0] or f"{folder}/__init__.py" in files.tracked
    return "unittest" if is_found else f"unittest discover -s {shlex.quote(folder)}"


def _has_pytest(python: Path | str) -> bool:
    command = [str(python), "-c", "import importlib.util as u; raise SystemExit(not u.find_spec('pytest'))"]
    try:
        probe = subprocess.run(command, cwd="/", input=b"", capture_output=True, timeout=_PROBE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return probe.returncode == 0


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def _table(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    found = manifest.get(key)
    return found if isinstance(found, dict) else {}


_STACKS: list[Callable[[Files], Proposal | None]] = [_go, _rust, _python, _node]
