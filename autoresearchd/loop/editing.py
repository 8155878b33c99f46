"""From the agent's edits to a candidate commit."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from autoresearchd.agents.protocol import REPORT_FIELDS, Role
from autoresearchd.base import environment, paths
from autoresearchd.base.text import listing, one_line
from autoresearchd.git import candidate
from autoresearchd.git.command import GitError
from autoresearchd.log import records
from autoresearchd.loop import asking, learning
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.ladder import MOST_PATCH_BYTES
from autoresearchd.workspace import links
from autoresearchd.workspace.path_rules import is_within
from autoresearchd.workspace.worktrees import Worktree

# Past these, nothing is written to the user's repository at all.
_MOST_FILES = 2000
_MOST_NEW_BYTES = 16 * MOST_PATCH_BYTES


def propose(attempt: Attempt, role: Role, prompt: str, place: Worktree) -> None:
    """Run the agent, and commit what then differs from the base, whatever the agent did with git."""
    with guarding_links(attempt.job, confined=attempt.job.workspace.sandboxed):
        reply = asking.ask(attempt, role, prompt, place)
    take_report(attempt, reply.answer)
    attempt.answer, attempt.origin.settings = reply.answer, reply.settings
    take_edits(attempt, place)
    if role == "edit" and attempt.mode.merges:
        learning.recognise(attempt, reply.answer.get("revisits"))
    if reply.denied:
        denied = f"the agent was denied {listing(reply.denied)}"
        if attempt.candidate is None and attempt.mode.merges:
            hint = "Check the project's .claude/settings.json, and that bubblewrap and socat are installed."
            raise Dropped("agent_error", f"{denied}, and changed nothing. {hint}", status="error")
        attempt.note(denied)


def take_report(attempt: Attempt, answer: Mapping[str, object]) -> None:
    for name in REPORT_FIELDS:
        text = answer.get(name)
        if isinstance(text, str) and text.strip():  # A repair is still the first change, so its words only fill gaps.
            attempt.report.setdefault(name, one_line(text, 100 if name == "description" else 400))


def take_edits(attempt: Attempt, place: Worktree) -> None:
    try:
        tree = place.tree_with(_changed_paths(attempt, place)) if place.root.is_dir() else attempt.base_tree
    except GitError as error:
        raise Dropped("agent_error", f"what the agent left cannot be committed: {error}", status="error") from None
    adopt(attempt, tree)


def adopt(attempt: Attempt, tree: str) -> None:
    """Make `tree` the attempt's candidate, and save its patch."""
    attempt.candidate = candidate.make(attempt.job.repository, attempt.base, tree)
    if attempt.candidate is None:
        return
    patch = attempt.candidate.patch
    for key in environment.key_values(os.environ):
        patch = patch.replace(key, b"[key]")
    cut = b"\n[the patch is cut off here]\n" if len(patch) > MOST_PATCH_BYTES else b""
    records.write(attempt.job.name, attempt.number, "patch", patch[:MOST_PATCH_BYTES] + cut)
    if patch != attempt.candidate.patch:
        raise Dropped("out_of_scope", "the change holds one of your API keys")


@contextmanager
def guarding_links(job: Job, *, confined: bool) -> Iterator[None]:
    """Linked files are the user's own and part of every measurement, so a change to one needs their eyes."""
    linked = [] if confined else job.workspace.linked
    before = links.stamps(linked)
    try:
        yield
    finally:
        if changed := listing([paths.shorten(file) for file in links.changed(before, links.stamps(linked))]):
            job.block(f"{changed} changed while the agent ran, with no sandbox. Check that, and use `copy` for `link`.")
    if changed:
        raise Dropped("frozen_path", f"{changed} is linked, and may not be changed")


def _changed_paths(attempt: Attempt, place: Worktree) -> list[str]:
    changes = {path: new for path, new in place.changes().items() if not _is_incidental(attempt, place, path, new)}
    changed = [path for path, new in changes.items() if attempt.mode.takes(attempt, path, new=new)]
    if left_out := sorted(changes.keys() - set(changed)):
        attempt.note(
            f"{'left out of the candidate, as new tests' if attempt.mode.merges else 'edits left out'}: "
            f"{listing(left_out)}"
        )
    if nested := [path for path in changed if os.path.exists(place.folder / path / ".git")]:
        raise Dropped("out_of_scope", f"{listing(nested)} is a submodule or a repository of its own")
    size = sum(_size(place, path) for path in changed)
    if len(changed) > _MOST_FILES or size > _MOST_NEW_BYTES:
        raise Dropped("too_large", f"changed {len(changed):,} files of {size:,} bytes, such as {listing(changed)}")
    return changed


def _is_incidental(attempt: Attempt, place: Worktree, path: str, new: bool) -> bool:
    """Is this the work of the set-up, of running the project's commands, or of the agent's own tools?"""
    project, rules = attempt.job.project, attempt.rules
    if is_within(path, project.copy + project.link):
        return True
    if attempt.is_leftover(path, new=new):
        if not new and rules.is_editable(path):
            attempt.note(f"left out of the candidate, as the project's own commands rewrite it: {path}")
        return True
    # Killed, Claude Code's sandbox leaves empty placeholders such as .bashrc and .mcp.json, here and at the root.
    is_placeholder = re.sub(r"^(\.\./)*", "", path).startswith(".") and _size(place, path) == 0
    return (new and is_placeholder) or (rules.is_litter(path) and (new or path.endswith(".pyc")))


def _size(place: Worktree, path: str) -> int:
    try:
        return os.lstat(place.root / place.repository.from_root(path)).st_size
    except OSError:
        return 0
