"""One run of a probe in one worktree, which is left as it was found."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from autoresearchd.measure.probes.probe import FOLDER_VARIABLE, Probe
from autoresearchd.measure.runner import SEED_VARIABLE, new_seed, seeded
from autoresearchd.process import child
from autoresearchd.workspace.access import Actor, Process
from autoresearchd.workspace.failure import last_lines
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

MOST_SECONDS = 180

_MOST_BYTES = 16_000_000
_ERROR_LINES_KEPT = 12


@dataclass(frozen=True)
class Output:
    printed: list[str]  # On stdout.
    failure: str | None  # Such as "exited with 1", and below that the end of stderr.

    @property
    def lines(self) -> list[str]:
        """How it ended is compared like one more line."""
        return [*self.printed, f"(the probe {self.failure or 'ended well'})"]


def run(
    workspace: Workspace, probe: Probe, worktree: Worktree, seed: int, variables: Mapping[str, str] | None = None
) -> Output:
    """Run a probe once in a worktree.

    Only the inputs follow `seed`. Python's hashes do not, so an order that they decide is seen to vary.
    """
    stdout = bytearray()
    errors: deque[str] = deque(maxlen=_ERROR_LINES_KEPT)
    shell = workspace.shell(worktree, probe.command, Process(Actor.MEASURE))
    with installed(workspace, probe, worktree) as own_variables:
        result = child.run(
            shell.argv,
            cwd=worktree.folder,
            env=shell.env | seeded(new_seed()) | {SEED_VARIABLE: str(seed)} | own_variables | dict(variables or {}),
            seconds=min(workspace.seconds, MOST_SECONDS),
            on_stdout_bytes=stdout.extend,
            on_stderr=errors.append,
            must_stop=lambda: len(stdout) > _MOST_BYTES,
        )

    if len(stdout) > _MOST_BYTES:
        return Output([], f"printed more than {_MOST_BYTES:,} bytes")
    printed = _lines(stdout, worktree)
    if result.ok:
        return Output(printed, None)
    how = "ran past its time limit" if result.timed_out else f"exited with {result.code}"
    stderr = last_lines("\n".join(errors))
    return Output(printed, f"{how}\n{stderr}".rstrip())


@contextmanager
def installed(workspace: Workspace, probe: Probe, worktree: Worktree) -> Iterator[dict[str, str]]:
    """Put a fresh copy of the probe's files where a command can read them, and give the variable that names it."""
    folder = worktree.temp / "probe"
    changed_before = worktree.changes()
    remove_tree(folder)
    probe.write(folder)
    try:
        yield {FOLDER_VARIABLE: str(workspace.as_seen(worktree, folder))}
    finally:
        remove_tree(folder)
        worktree.undo({path: is_new for path, is_new in worktree.changes().items() if path not in changed_before})


def _lines(stdout: bytearray, worktree: Worktree) -> list[str]:
    text = stdout.decode(errors="backslashreplace")
    text = text.replace(worktree.root.name, "WORKTREE")  # The paths of two worktrees differ in nothing else.
    if not text:
        return []
    return text.removesuffix("\n").split("\n")
