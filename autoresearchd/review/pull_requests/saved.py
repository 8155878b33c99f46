"""What is kept of each branch: its description, and its result, so that a second run need not measure again."""

from pathlib import Path

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Project
from autoresearchd.log import rows
from autoresearchd.review.pull_requests.branch import Branch


class Result(msgspec.Struct):
    """A branch has passed its checks."""

    subject: str  # A digest of what was checked.
    was_measured: bool
    metric: rows.Measurement | None


def result(project: Project, branch: Branch) -> Result | None:
    try:
        found = msgspec.json.decode(_file(project, branch, "json").read_bytes(), type=Result)
    except (OSError, msgspec.DecodeError):
        return None
    if found.subject != _subject(project, branch):
        return None
    return found


def save_result(project: Project, branch: Branch, *, was_measured: bool) -> None:
    passed = Result(_subject(project, branch), was_measured, branch.metric)
    files.write_state(_file(project, branch, "json"), msgspec.json.encode(passed))


def save_description(project: Project, branch: Branch, text: str) -> Path:
    """Save a branch's description. One that the user has edited is left as it is."""
    file = _file(project, branch, "md")
    as_written = _file(project, branch, "md.orig")
    is_edited = file.exists() and as_written.exists() and file.read_bytes() != as_written.read_bytes()
    if not is_edited:
        files.write_state(file, text.encode())
    files.write_state(as_written, text.encode())
    return file


def _subject(project: Project, branch: Branch) -> str:
    return digests.digest(branch.base, branch.commit, digests.evaluation(project))


def _file(project: Project, branch: Branch, suffix: str) -> Path:
    return paths.pull_requests_dir(project.name) / f"{branch.name.rpartition('/')[2]}.{suffix}"
