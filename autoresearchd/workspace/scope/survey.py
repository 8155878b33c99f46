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
from autoresearchd.workspace.scope import command_words
from autoresearchd.workspace.scope.path_rules import PathRules, is_outside, is_within
from autoresearchd.workspace.scope.wrappers import Wrappers

_MOST_TARGETS = 500  # Of one Makefile.
_LFS_ATTRIBUTE = re.compile(rb"^[^#\n]*filter=lfs", re.MULTILINE)


@dataclass(frozen=True)
class Survey:
    pinned: list[str]  # What `PathRules` must freeze by name.
    frozen: list[str]
    frozen_digest: str  # Of the frozen files' names and content. A new one starts a new segment.
    editable: list[str]
    in_scope: list[str]
    links_out: list[str]  # In scope, but their content is not in the repository.


def survey(repository: Repository, project: Project, commit: str) -> Survey:
    """Sort a commit's files. Raises Blocked or Misconfigured if no experiment could work on them."""
    entries = repository.entries(commit)
    _require_tracked_files(project, entries)
    _require_lfs(repository, entries)
    _require_analysis_plan(project, entries)
    pinned = _pinned(repository, project, entries)
    rules = PathRules(project, pinned)
    frozen = {path for path in entries if rules.is_frozen(path)}
    in_scope = [path for path in entries if rules.is_in_scope(path)]
    links_out = repository.links_out({path: entries[path] for path in in_scope})
    files = Survey(
        pinned=sorted(pinned.union(links_out)),
        frozen=sorted(frozen),
        frozen_digest=_digest(frozen, entries),
        editable=[path for path in in_scope if path not in frozen and path not in links_out],
        in_scope=in_scope,
        links_out=links_out,
    )
    _require_something_to_edit(project, files)
    return files


def of_tip(project: Project) -> Survey:
    """Survey the newest commit of a project's branch."""
    repository = Repository(project.path)
    branch = project.branch or repository.default_branch()
    return survey(repository, project, repository.tip(branch))


def check_scopes(config: Config) -> None:
    """Raise Misconfigured for a scope that is wholly frozen. Other faults of a project only block that project."""
    for project in config.projects:
        if not project.scope:
            continue
        try:
            of_tip(project)
        except Misconfigured:
            raise
        except Failure:
            continue


def explain_links(links: list[str]) -> str:
    return (
        f"A link out of the repository cannot be improved: {listing(links)}. Put the file itself there and commit, or "
        "add the folder that holds it as a project."
    )


def _digest(paths: set[str], entries: dict[str, Entry]) -> str:
    return digests.digest([(os.fsencode(path), entries[path].object) for path in sorted(paths)])


def _pinned(repository: Repository, project: Project, entries: dict[str, Entry]) -> set[str]:
    """Find the paths that are frozen because a command uses them, or because a frozen link points at them."""
    commands = project.all_commands
    pinned = command_words.named_paths(commands) & entries.keys()
    pinned |= command_words.recipe_paths(commands)
    if project.has_metric:
        pinned |= _scoring_behind_wrappers(repository, project, entries)
    pinned |= _untracked_make_targets(repository, entries, pinned)
    pinned |= _behind_frozen_links(repository, entries, PathRules(project, pinned))
    return pinned


def _scoring_behind_wrappers(repository: Repository, project: Project, entries: dict[str, Entry]) -> set[str]:
    """These are only guessed from their names, so a `scope` that names the very path knows better."""
    named_by_scope = {pattern.removeprefix("/") for pattern in project.scope}
    wrappers = Wrappers(repository, project, entries)
    found = wrappers.scoring_files() - named_by_scope
    for folder in wrappers.scoring_folders():
        if not any(is_within(pattern, [folder]) for pattern in named_by_scope):
            found.add(folder)
    return found


def _untracked_make_targets(repository: Repository, entries: dict[str, Entry], pinned: set[str]) -> set[str]:
    """Find the targets of pinned Makefiles that are no tracked file or folder, and so must not become one."""
    makefiles = [path for path in pinned if path in entries and path.lower().endswith("makefile")]
    if not makefiles:
        return set()
    targets: set[str] = set()
    for makefile in makefiles:
        names = sorted(command_words.make_targets(_text(repository, entries[makefile])))
        targets.update(_beside(makefile, name) for name in names[:_MOST_TARGETS])
    return targets - _files_and_folders(entries)


def _files_and_folders(entries: dict[str, Entry]) -> set[str]:
    paths = set(entries)
    for path in entries:
        paths.update(str(folder) for folder in PurePosixPath(path).parents)
    return paths


def _behind_frozen_links(repository: Repository, entries: dict[str, Entry], rules: PathRules) -> set[str]:
    """Find the files and folders that frozen links point at, following any further links among those."""
    links = [path for path, entry in entries.items() if entry.mode == SYMLINK]
    waiting = [link for link in links if rules.is_frozen(link)]
    targets: set[str] = set()
    while waiting:
        link = waiting.pop()
        target = posixpath.normpath(_beside(link, _text(repository, entries[link])))
        if target in targets or target == ".":
            continue
        targets.add(target)
        waiting += [other for other in links if is_within(other, [target])]
    return targets


def _beside(file: str, name: str) -> str:
    return posixpath.join(posixpath.dirname(file), name)


def _text(repository: Repository, entry: Entry) -> str:
    return os.fsdecode(repository.content(entry.object))


def _require_tracked_files(project: Project, entries: dict[str, Entry]) -> None:
    if all(is_outside(path) for path in entries):
        raise Blocked(f"git tracks no file in {project.path}. Commit the project's files, or correct `path:`.")


def _require_lfs(repository: Repository, entries: dict[str, Entry]) -> None:
    if shutil.which("git-lfs"):
        return
    for path, entry in entries.items():
        if path.endswith(".gitattributes") and _LFS_ATTRIBUTE.search(repository.content(entry.object)):
            raise Blocked("This repository uses Git LFS. Install git-lfs, and run `git lfs install`.")


def _require_analysis_plan(project: Project, entries: dict[str, Entry]) -> None:
    for pattern in project.analysis_plan:
        spec = GitIgnoreSpec.from_lines([pattern.removeprefix("!")])
        if not any(spec.match_files(entries)):
            raise Blocked(
                f"In `analysis_plan`, {listing([pattern])} matches no tracked file. Correct it, or commit the plan."
            )


def _require_something_to_edit(project: Project, files: Survey) -> None:
    if files.editable or project.makes_findings:
        return
    if files.links_out:
        raise Blocked(f"There is nothing to work on. {explain_links(files.links_out)}")
    if files.in_scope and not project.new_tests:
        raise Misconfigured(
            f"Every file in the scope of {project.name} is frozen: {listing(files.in_scope)}. Tests and the files "
            "that commands name are frozen unless you list them under `unfrozen`. Do that, or widen `scope`."
        )
