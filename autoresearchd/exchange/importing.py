"""`import`: other tools' runs into a project's memory."""

from pathlib import Path

from msgspec import Struct, structs

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, listing, one_line
from autoresearchd.config.schema import Config
from autoresearchd.exchange.other_tools import jsonl, layouts, tsv
from autoresearchd.exchange.other_tools.runs import Runs, Skipped
from autoresearchd.log import reader, rows
from autoresearchd.log.log import Log

_READERS = (jsonl.read, tsv.read)
_MOST_WARNINGS = 10
_MOST_PROJECTS_NAMED = 20
_LONGEST_PATH = 4096


class Result(Struct):
    """What came of importing one log."""

    file: str
    format: str
    added: int
    known: int  # Runs that had been imported before.
    skipped: list[Skipped]
    metric: str  # Empty if the log names none.

    def summary(self, project: str) -> str:
        text = f"{paths.shorten(self.file)}: added {count(self.added, 'run')} to {project}, as unverified."
        if self.metric and self.added:
            text += f" Their metric is {self.metric}."
        if self.known:
            text += f" {self.known} had been imported before."
        return text

    def warnings(self) -> list[str]:
        if not self.skipped:
            return []
        file = paths.shorten(self.file)
        lines = [f"{file}:{each.line}: skipped, as {each.cause}." for each in self.skipped[:_MOST_WARNINGS]]
        if more := self.skipped[_MOST_WARNINGS:]:
            lines.append(f"And {len(more)} more, which --json lists.")
        lines.append("Repair those lines and import again: no run is added twice.")
        return lines


def import_logs(log: Log, project: str, files: list[Path]) -> list[Result]:
    """Add the new runs in these files to our log. Nothing is added unless every file is a log."""
    runs_by_file = {file: read(file) for file in files}
    results = []
    with log.exclusive():
        known_keys = _imported_keys(project)
        for file, runs in runs_by_file.items():
            new = [structs.replace(row, project=project) for row in runs.found if row.key not in known_keys]
            log.append(*new)
            known_keys.update(row.key for row in new)
            results.append(_result(file, runs, added=len(new)))
    return results


def read(file: Path) -> Runs:
    """Read a log in whichever format it has. Raises Failure for a file that is no log."""
    lines = layouts.read(file).split("\n")
    problem = (
        "is no log of an autoresearch tool. Give one with a JSON object for each run, or a table whose header has "
        "commit, the metric, status and description."
    )
    for read_into in _READERS:
        runs = Runs(source=one_line(file.name))
        read_into(lines, runs)
        if not runs.format:
            continue
        if runs.found or not runs.skipped:
            return runs
        first = runs.skipped[0]
        problem = f"has no run that can be read. In line {first.line}, {first.cause}. Repair it."
    raise Failure(f"{paths.shorten(file)} {problem}")


def logs_at(path: Path) -> list[Path]:
    """List the logs that the user means by a path: that file, or those in that folder."""
    if path.is_file():
        return [] if ideas_at(path) else [path]
    if not path.is_dir():
        raise Failure(f"{paths.shorten(path)} is no file or folder. Give a project's folder, or a log in it.")
    logs = layouts.locate(path).logs
    if logs or ideas_at(path):
        return logs
    raise Failure(
        f"{paths.shorten(path)} has no .auto/log.jsonl, autoresearch.jsonl or results.tsv. Give the log's own path."
    )


def ideas_at(path: Path) -> Path | None:
    """Find the list of ideas that the user means by a path: that file, or the one in that folder."""
    if path.is_dir():
        return layouts.locate(path).find("ideas.md")
    if path.name.lower().endswith("ideas.md"):
        return path
    return None


def project_holding(config: Config, path: Path) -> str:
    """Name the innermost project that holds a path."""
    folder = layouts.locate(path).folder if path.is_dir() else path.parent
    names = _innermost_projects(config, folder.resolve())
    if not names:
        raise Failure(f"{paths.shorten(path)} is in no project. Add one with `autoresearchd init`, or give --project.")
    if len(names) > 1:
        choices = listing(names, _MOST_PROJECTS_NAMED)
        raise UsageError(f"That folder has the projects {choices}. Choose one with --project.")
    return names[0]


def _innermost_projects(config: Config, folder: Path) -> list[str]:
    for enclosing in (folder, *folder.parents):
        if names := [project.name for project in config.projects if Path(project.path).resolve() == enclosing]:
            return names
    return []


def _imported_keys(project: str) -> set[str]:
    logged = reader.Cursor().advance()
    return {row.key for row in logged if isinstance(row, rows.Imported) and row.project == project}


def _result(file: Path, runs: Runs, added: int) -> Result:
    return Result(
        file=one_line(str(file), _LONGEST_PATH),
        format=runs.format,
        added=added,
        known=len(runs.found) - added,
        skipped=runs.skipped,
        metric=runs.metric_name,
    )
