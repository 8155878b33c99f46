"""Rust crates and Cargo workspaces."""

import os
import re
from pathlib import Path

from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains import cargo_target
from autoresearchd.workspace.toolchains.callgrind import Callgrind
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.toolchain import FoundSuite, ProposedKeys, Toolchain, exists_up_to

_TEST_ATTRIBUTE = r"#\[[a-z_:]*test"  # `#[test]`, or such as `#[tokio::test]`.
_IN_BENCHES = r"^(?!vendor/)(.*/)?benches/.*\.rs$"
_TARGET_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
_TARGET_SETTING = re.compile(rb"^[^#\n]*\btarget-dir\s*=\s*.(?P<start>.)", re.MULTILINE)
_INLINE_TESTS_NOTE = "Tests inside source files are not frozen: the agent could weaken them. Those in tests/ are."


class Rust(Toolchain):
    name = "Rust"
    source_suffixes = (".rs",)
    dependency_folders = (".cargo", "vendor")
    profiler = Callgrind
    tests = ("benches/", "tests.rs", "*_test.rs", "*_tests.rs")
    tooling = "Cargo.toml Cargo.lock build.rs .cargo/ rust-toolchain rust-toolchain.toml nextest.toml".split()

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("Cargo.toml"):
            return None
        proposal = ProposedKeys(self.name, copy=files.untracked("Cargo.lock"))
        if files.contain(_TEST_ATTRIBUTE):
            proposal.benchmarks.append(_test_command(files))
            proposal.notes.append(_INLINE_TESTS_NOTE)
        proposal.suite = _suite(files)
        return proposal

    def fair_settings(self, root: Path, folder: Path) -> dict[str, str]:
        if _shares_a_build_folder(root, folder):
            return {"CARGO_TARGET_DIR": str(folder / "target")}
        return {}

    def compiled_dependencies(self, root: Path, folder: Path) -> list[Path]:
        return cargo_target.compiled_dependencies(root, folder)

    def is_part_of_dependency(self, root: Path, path: str) -> bool:
        # Cargo takes a vendored crate for unchanged as long as its version is.
        is_submodule = (root / path / ".git").exists()
        return is_submodule or exists_up_to(root, (root / path).parent, ".cargo-checksum.json")


def _shares_a_build_folder(root: Path, folder: Path) -> bool:
    """Would Cargo build all worktrees in one place? The first setting that it finds counts."""
    for name in _TARGET_VARIABLES:
        if value := os.environ.get(name):
            return value.startswith(("/", ".."))
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    places = [each / ".cargo" for each in (folder, *folder.parents)]
    for place in [*places, home]:
        for file in filter(os.path.isfile, (place / "config", place / "config.toml")):
            if setting := _TARGET_SETTING.search(file.read_bytes()):
                return setting["start"] == b"/" or not place.is_relative_to(root)
    return False


def _suite(files: ProjectFiles) -> FoundSuite | None:
    """Only benches/ counts. A benchmark inside a source file could not be frozen."""
    command = "cargo bench"
    if "workspace" in files.toml("Cargo.toml"):
        command += " --workspace"
    if sources := files.containing("criterion", among=_IN_BENCHES):
        return FoundSuite(Suite.CRITERION, command, sources)
    sources = files.containing(r"#\[bench\]", among=_IN_BENCHES)
    if not sources:
        return None
    if "nightly" not in files.text("rust-toolchain") + files.text("rust-toolchain.toml"):
        command = f"RUSTC_BOOTSTRAP=1 {command}"  # `#[bench]` is unstable.
    return FoundSuite(Suite.LIBTEST, f"{command} --bench '*'", sources)


def _test_command(files: ProjectFiles) -> str:
    command = "cargo test --release --quiet"
    if "workspace" in files.toml("Cargo.toml"):
        command += " --workspace"
    # The user's settings may name one build folder for all checkouts, and base and candidate must not share it.
    return command + " --target-dir target"
