"""Node packages, and workspaces, whose packages reach each other through links in node_modules."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import listing
from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains.node.profiler import NodeProfiler
from autoresearchd.workspace.toolchains.node.tracer import NodeTracer
from autoresearchd.workspace.toolchains.project_files import ProjectFiles, section
from autoresearchd.workspace.toolchains.toolchain import FoundSuite, ProposedKeys, Toolchain, exists_up_to


@dataclass(frozen=True)
class _Manager:
    program: str
    install: str  # The command that installs just what the lock file says.


_PNPM = _Manager("pnpm", "pnpm install --frozen-lockfile")
_MANAGERS = {
    "pnpm-lock.yaml": _PNPM,
    "yarn.lock": _Manager("yarn", "yarn install --frozen-lockfile"),
    "bun.lock": _Manager("bun", "bun install --frozen-lockfile"),
    "package-lock.json": _Manager("npm", "npm ci --no-audit --no-fund"),
}
_NPM_WITHOUT_LOCK = _Manager("npm", "npm install --no-package-lock --no-audit --no-fund")

# Turbo and Nx replay a task whose inputs they have seen, and share those results among the worktrees of a repository.
# Their daemons would outlive a run. The folders are relative to the worktree.
_TURBO_SETTINGS = {
    "TURBO_FORCE": "true",
    "TURBO_CACHE_DIR": ".turbo/cache",
    "TURBO_REMOTE_CACHE_READ_ONLY": "true",  # A forced run is uploaded otherwise.
    "TURBO_DAEMON": "false",
}
_NX_SETTINGS = {
    "NX_SKIP_NX_CACHE": "true",
    "NX_CACHE_DIRECTORY": ".nx/cache",
    "NX_WORKSPACE_DATA_DIRECTORY": ".nx/workspace-data",
    "NX_DAEMON": "false",
}
_TASK_RUNNER_FILES = ("turbo.json", "turbo.jsonc", "nx.json")

_NO_RESULT_CACHE = "Turbo's and Nx's result caches are off for these commands: each run does all its tasks, builds too."


class Node(Toolchain):
    name = "Node"
    source_suffixes = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
    built_suffixes = (".js", ".mjs", ".cjs")
    dependency_folders = ("node_modules", ".yarn")
    tracer = NodeTracer
    profiler = NodeProfiler
    tests = """
        __tests__/ __snapshots__/ __mocks__/ __fixtures__/
        *.test.* *.spec.* *.bench.* *.snap test.js test.mjs test.cjs test.ts test-*.js *_test.js *-test.js *_test.ts
    """.split()
    tooling = """
        package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml
        bun.lock bun.lockb bunfig.toml deno.json deno.jsonc deno.lock .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs
        turbo.json turbo.jsonc nx.json project.json .nxignore lerna.json
        jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* vite.config.* setupTests.*
        .mocharc .mocharc.* karma.conf.* playwright.config.* cypress.config.* ava.config.* .taprc .nycrc* .c8rc*
        babel.config.* .babelrc .babelrc.* tsconfig*.json node_modules/
    """.split()
    runner_config = ("jest.config.*", "vitest.config.*")
    litter = (".turbo/", "**/.nx/cache/", "**/.nx/workspace-data/")

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("package.json"):
            return None
        workspace = workspace_root(files.folder)
        top = workspace or files.folder
        manager = _manager([file.name for file in top.iterdir() if files.has_in(top, file.name)])
        proposal = ProposedKeys(self.name)
        proposal.benchmarks = _script_commands(files, manager, "test")
        proposal.suite = _suite(files, manager)
        if workspace:
            proposal.setup.append(manager.install)  # Its links in node_modules would lead to the user's checkout.
        else:
            _provide_dependencies(proposal, files, manager)
        proposal.setup += _build_commands(files, manager, workspace)
        if any(files.has_in(top, name) for name in _TASK_RUNNER_FILES):
            proposal.notes.append(_NO_RESULT_CACHE)
        return proposal

    def finds_own_code_above(self, folder: Path) -> bool:
        # Node looks upward for packages, and would find those of the user's workspace.
        return workspace_root(folder) is not None

    def fair_settings(self, root: Path, folder: Path) -> dict[str, str]:
        # With pnpm's usual hard links, an edit in node_modules would change the store, and every other checkout too.
        copies = _pnpm_setting(root, folder, "package_import_method", "clone-or-copy")
        return _TURBO_SETTINGS | _NX_SETTINGS | copies

    def cache_settings(self, caches: Path, root: Path, folder: Path) -> dict[str, str]:
        # Left to itself, pnpm would start a store in each worktree.
        store = _pnpm_setting(root, folder, "store_dir", str(caches / "pnpm-store"))
        return {"npm_config_cache": str(caches / "npm")} | store

    def isolation_problem(self, checkout: Path, worktree_root: Path, linked: list[Path]) -> str | None:
        # Syntax errors cannot show this: one package notices its own, while it imports the user's copy of another.
        for modules in _borrowed_node_modules(worktree_root, linked):
            if names := _packages_of(checkout, modules):
                return (
                    f"Through {paths.shorten(modules)}, a worktree would import {listing(names)} from your own "
                    "checkout. Do not `link` node_modules in a workspace: install in `setup`, with a command such as "
                    "`pnpm install --frozen-lockfile` or `npm ci`."
                )
        return None

    def setup_hint(self, folder: Path, tracked: list[str]) -> str | None:
        if not (folder / "node_modules").is_dir():
            return None
        install = _manager(tracked).install
        return f"A fresh worktree has no node_modules. Add `setup: [{install}]`, and any command that builds."


def workspace_root(folder: Path) -> Path | None:
    """Find the top of the workspace that a folder belongs to, within its repository."""
    for each in (folder, *folder.parents):
        if (each / "pnpm-workspace.yaml").exists() or _declares_workspaces(each / "package.json"):
            return each
        if (each / ".git").exists():
            break
    return None


def _declares_workspaces(manifest: Path) -> bool:
    try:
        return "workspaces" in json.loads(manifest.read_bytes())
    except (OSError, ValueError, TypeError):
        return False


def _manager(tracked: list[str]) -> _Manager:
    """Pick the package manager whose lock file is among these files."""
    for lock_file, manager in _MANAGERS.items():
        if lock_file in tracked:
            return manager
    return _NPM_WITHOUT_LOCK


def _provide_dependencies(proposal: ProposedKeys, files: ProjectFiles, manager: _Manager) -> None:
    """Give the worktrees of a lone package the user's node_modules, or else install their own."""
    manifest = files.json("package.json")
    dependencies = section(manifest, "dependencies") | section(manifest, "devDependencies")
    installed = files.untracked("node_modules")
    if dependencies and not installed:
        proposal.setup.append(manager.install)
    elif "vite" in dependencies or "vitest" in dependencies:
        proposal.copy += installed  # These write in node_modules, and a link is read-only.
    else:
        proposal.link += installed


def _suite(files: ProjectFiles, manager: _Manager) -> FoundSuite | None:
    sources = files.containing("vitest", among=r"(^|[/.])bench(mark)?\.[cm]?[jt]sx?$")
    for name, script in section(files.json("package.json"), "scripts").items():
        command = f"{manager.program} run {shlex.quote(name)}"
        if re.search(r"\bvitest\b.* bench\b", str(script)):
            return FoundSuite(Suite.VITEST, command, sources)
        if re.search(r"\bhyperfine ", str(script)):
            return FoundSuite(Suite.HYPERFINE, command, [])
    if sources:
        return FoundSuite(Suite.VITEST, "npx --no-install vitest bench --run", sources)
    return None


def _build_commands(files: ProjectFiles, manager: _Manager, workspace: Path | None) -> list[str]:
    is_member = workspace is not None and workspace != files.folder
    if is_member and manager == _PNPM:
        return ['pnpm --filter "{.}..." run --if-present build']  # With the packages that it imports.
    main = str(files.json("package.json").get("main", "index.js"))
    is_main_generated = os.path.normpath(main) not in files.tracked
    if workspace or is_main_generated:
        return _script_commands(files, manager, "build")
    return []


def _script_commands(files: ProjectFiles, manager: _Manager, name: str) -> list[str]:
    """Return the command for a script, if the manifest has it, or else if the packages of a pnpm workspace do."""
    if _has_script(files, "package.json", name):
        return [f"{manager.program} run {name}"]
    if not files.has("pnpm-workspace.yaml"):
        return []
    if any(_has_script(files, manifest, name) for manifest in files.matching(r"/package\.json$")):
        return [f"pnpm --recursive run {name}"]
    return []


def _has_script(files: ProjectFiles, manifest: str, name: str) -> bool:
    script = section(files.json(manifest), "scripts").get(name)
    is_placeholder = "no test specified" in str(script)  # As `npm init` writes it.
    return bool(script) and not is_placeholder


def _pnpm_setting(root: Path, folder: Path, name: str, value: str) -> dict[str, str]:
    if not exists_up_to(root, folder, "pnpm-lock.yaml"):
        return {}  # npm warns of settings that it does not know.
    return {f"npm_config_{name}": value, f"pnpm_config_{name}": value}  # The prefix changed in pnpm 11.


def _borrowed_node_modules(worktree_root: Path, linked: list[Path]) -> list[Path]:
    """List the node_modules folders outside a worktree that its code would import from."""
    folders = [path for path in linked if path.name == "node_modules"]
    if not (worktree_root / "node_modules").exists():
        folders += [parent / "node_modules" for parent in worktree_root.parents]
    return folders


def _packages_of(checkout: Path, modules: Path) -> list[str]:
    """List the names in a node_modules folder that lead to the source code of `checkout`."""
    packages = [*modules.glob("[!.@]*"), *modules.glob("@*/*")]
    own = [package for package in packages if _links_to_source(package, checkout)]
    return sorted(package.relative_to(modules).as_posix() for package in own)


def _links_to_source(package: Path, checkout: Path) -> bool:
    if not package.is_symlink():
        return False
    target = package.resolve()
    return target.is_relative_to(checkout) and "node_modules" not in target.relative_to(checkout).parts
