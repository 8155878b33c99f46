"""`audit`: checks the log against itself, the saved samples and git, trusting none of the verdicts in it."""

from collections import defaultdict

from autoresearchd.base.errors import Failure
from autoresearchd.config.schema import Config
from autoresearchd.git.repository import Repository
from autoresearchd.log import reader, rows
from autoresearchd.views.audit import ids, samples
from autoresearchd.views.audit.commits import CommitCheck
from autoresearchd.views.audit.result import Result


def audit(config: Config | None, only: str | None = None) -> Result:
    """Check every project in the log, or only the one that is named."""
    result = Result()
    cursor = reader.Cursor()
    by_project = _read(cursor, only)
    if damage := cursor.damage():
        result.note("log", None, damage)
    for project, logged in by_project.items():
        _check_project(result, project, logged, _path_of(project, logged, config))
    return result


def _read(cursor: reader.Cursor, only: str | None) -> dict[str, list[rows.Known]]:
    """Read the rows that are about experiments, by project."""
    by_project: dict[str, list[rows.Known]] = defaultdict(list)
    for row in cursor.advance():
        is_wanted = only is None or row.project == only
        if is_wanted and isinstance(row, rows.Start | rows.Outcome | rows.Resolution):
            by_project[row.project].append(row)
    return by_project


def _check_project(result: Result, project: str, logged: list[rows.Known], path: str) -> None:
    closed = reader.fold_experiments(logged)
    result.experiments += len(closed)
    ids.check(result, project, logged)
    samples.check(result, closed)
    try:
        CommitCheck(result, Repository(path), project, logged).check(closed)
    except Failure as error:
        result.note(project, None, f"not checked against git: {error}")


def _path_of(name: str, logged: list[rows.Known], config: Config | None) -> str:
    """Find a project's repository in the config, or else where its last experiment ran."""
    project = config.project(name) if config else None
    if project:
        return project.path
    for row in reversed(logged):
        if isinstance(row, rows.Start):
            return row.path
    return ""
