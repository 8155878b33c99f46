"""What a commit's files mean for a project: which are frozen, and which the agent may edit."""

import os
import posixpath
import re
import shutil
from dataclasses import dataclass
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from autoresearchd.base.errors import Blocked, Failure, Misconfigured
from autoresearchd.base.text import listing
from autoresearchd.config import digests
from autoresearchd.config.schema import Config, Project
from autoresearchd.git.repository import SYMLINK, Entry, Repository
from autoresearchd.workspace import implied
from autoresearchd.workspace.path_rules import PathRules, is_outside, is_within

_MOST_TARGETS = 500


@dataclass(frozen=True)
class Survey:
    pinned: list[str]
    frozen_digest: str
    editable: list[str]
    in_scope: list[str]
    links_out: list[str]  # In scope, but their content is not in the repository.


def survey(repository: Repository, project: Project, commit: str) -> Survey:
    entries = repository.entries(commit)
    if all(map(is_outside, entries)):
        raise Blocked(f"git tracks no file in {project.path}. Commit the project's files, or correct `path:`.")
    _require_lfs(repository, entries)
    commands = [*project.commands, *project.setup, project.holdout or ""]
    pinned = (implied.named_paths(commands) & entries.keys()) | implied.recipe_paths(commands)
    pinned |= _make_targets(repository, entries, pinned)
    pinned |= _behind_links(repository, entries, PathRules(project, pinned))
    _require_plan(project, entries)
    rules = PathRules(project, pinned)
    frozen = {path for path in entries if rules.is_frozen(path)}
    in_scope = [path for path in entries if rules.is_in_scope(path)]
    links_out = repository.links_out({path: entries[path] for path in in_scope})
    editable = [path for path in in_scope if path not in frozen and path not in links_out]
    if links_out and not editable and not project.makes_findings:
        raise Blocked(f"There is nothing to work on. {explain_links(links_out)}")
    if in_scope and not editable and not (project.makes_findings or project.new_tests):
        raise Misconfigured(
            f"Every file in the scope of {project.name} is frozen: {listing(in_scope)}. Tests and the files that "
            "commands name are frozen unless you list them under `unfrozen`. Do that, or widen `scope`."
        )
    digest = digests.digest([(os.fsencode(path), entries[path].object) for path in sorted(frozen)])
    return Survey(sorted({*pinned, *links_out}), digest, editable, in_scope, links_out)


def explain_links(links: list[str]) -> str:
    return (
        f"A link out of the repository cannot be improved: {listing(links)}. Put the file itself there and commit, or "
        "add the folder that holds it as a project."
    )


def check_scopes(config: Config) -> None:
    """Raise Misconfigured for a scope that is wholly frozen. Other faults of a project only block that project."""
    for project in (project for project in config.projects if project.scope):
        try:
            of_tip(project)
        except Misconfigured:
            raise
        except Failure:
            continue


def of_tip(project: Project) -> Survey:
    repository = Repository(project.path)
    return survey(repository, project, repository.tip(project.branch or repository.default_branch()))


def _make_targets(repository: Repository, entries: dict[str, Entry], pinned: set[str]) -> set[str]:
    """Targets that are no tracked file or folder, and so must not become one."""
    found = set()
    for path in pinned & entries.keys():
        if path.lower().endswith("makefile"):
            targets = implied.make_targets(os.fsdecode(repository.content(entries[path].object)))
            found |= {posixpath.join(posixpath.dirname(path), name) for name in sorted(targets)[:_MOST_TARGETS]}
    return found - {str(part) for path in entries for part in (path, *PurePosixPath(path).parents)} if found else found


def _behind_links(repository: Repository, entries: dict[str, Entry], rules: PathRules) -> set[str]:
    """A frozen link freezes the file or folder that it points at."""
    found: set[str] = set()
    links = [path for path, entry in entries.items() if entry.mode == SYMLINK and rules.is_frozen(path)]
    while links:
        link = links.pop()
        target = posixpath.join(posixpath.dirname(link), os.fsdecode(repository.content(entries[link].object)))
        target = posixpath.normpath(target)
        if target not in found and target != ".":
            found.add(target)
            links += [path for path, entry in entries.items() if entry.mode == SYMLINK and is_within(path, [target])]
    return found


def _require_plan(project: Project, entries: dict[str, Entry]) -> None:
    for pattern in project.analysis_plan:
        if not any(GitIgnoreSpec.from_lines([pattern.removeprefix("!")]).match_files(entries)):
            raise Blocked(
                f"In `analysis_plan`, {listing([pattern])} matches no tracked file. Correct it, or commit the plan."
            )


def _require_lfs(repository: Repository, entries: dict[str, Entry]) -> None:
    if shutil.which("git-lfs"):
        return
    for path, entry in entries.items():
        if path.endswith(".gitattributes") and re.search(rb"(?m)^[^#\n]*filter=lfs", repository.content(entry.object)):
            raise Blocked("This repository uses Git LFS. Install git-lfs, and run `git lfs install`.")
