"""Rust crates and Cargo workspaces."""

from pathlib import Path

from autoresearchd.workspace.toolchains import cargo_target
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.toolchain import ProposedKeys, Toolchain, exists_up_to

_TEST_ATTRIBUTE = r"#\[[a-z_:]*test"  # `#[test]`, or such as `#[tokio::test]`.
_INLINE_TESTS_NOTE = "Tests inside source files are not frozen: the agent could weaken them. Those in tests/ are."


class Rust(Toolchain):
    name = "Rust"
    source_suffixes = (".rs",)
    tests = ("benches/", "tests.rs", "*_test.rs", "*_tests.rs")
    tooling = "Cargo.toml Cargo.lock build.rs .cargo/ rust-toolchain rust-toolchain.toml nextest.toml".split()

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("Cargo.toml"):
            return None
        proposal = ProposedKeys(self.name, copy=files.untracked("Cargo.lock"))
        if files.contain(_TEST_ATTRIBUTE):
            proposal.benchmarks.append(_test_command(files))
            proposal.notes.append(_INLINE_TESTS_NOTE)
        return proposal

    def compiled_dependencies(self, root: Path, folder: Path) -> list[Path]:
        return cargo_target.compiled_dependencies(root, folder)

    def is_part_of_dependency(self, root: Path, path: str) -> bool:
        # Cargo takes a vendored crate for unchanged as long as its version is.
        is_submodule = (root / path / ".git").exists()
        return is_submodule or exists_up_to(root, (root / path).parent, ".cargo-checksum.json")


def _test_command(files: ProjectFiles) -> str:
    command = "cargo test --release --quiet"
    if "workspace" in files.toml("Cargo.toml"):
        command += " --workspace"
    # The user's settings may name one build folder for all checkouts, and base and candidate must not share it.
    return command + " --target-dir target"
