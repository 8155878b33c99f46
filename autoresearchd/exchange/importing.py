"""`import`: other tools' runs into a project's memory."""

from pathlib import Path

from msgspec import Struct, structs

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, listing, one_line
from autoresearchd.config.schema import Config
from autoresearchd.exchange.other_tools import jsonl, layouts, tsv
from autoresearchd.exchange.other_tools.runs import Runs
from autoresearchd.log import reader, rows
from autoresearchd.log.log import Log

_MOST_SHOWN = 10


class Skipped(Struct):
    line: int
    cause: str


class Result(Struct):
    """Of one log."""

    file: str
    format: str
    added: int
    known: int
    skipped: list[Skipped]

    def summary(self, project: str) -> str:
        known = f" {self.known} had been imported before." if self.known else ""
        return f"{paths.shorten(self.file)}: added {count(self.added, 'run')} to {project}, as unverified.{known}"

    def warnings(self) -> list[str]:
        shown, more = paths.shorten(self.file), len(self.skipped) - _MOST_SHOWN
        lines = [f"{shown}:{each.line}: skipped, as {each.cause}." for each in self.skipped[:_MOST_SHOWN]]
        lines += [f"And {more} more, which --json lists."] * (more > 0)
        return lines + ["Repair those lines and import again: no run is added twice."] * bool(lines)


def logs_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise Failure(f"{paths.shorten(path)} is no file or folder. Give a project's folder, or a log in it.")
    if logs := layouts.locate(path).logs:
        return logs
    raise Failure(
        f"{paths.shorten(path)} has no .auto/log.jsonl, autoresearch.jsonl or results.tsv. Give the log's own path."
    )


def owner(config: Config, path: Path) -> str:
    """The innermost project that holds a path."""
    place = (layouts.locate(path).folder if path.is_dir() else path.parent).resolve()
    folders = {each.name: Path(each.path).resolve() for each in config.projects}
    holding = {name: len(folder.parts) for name, folder in folders.items() if place.is_relative_to(folder)}
    names = [name for name, depth in holding.items() if depth == max(holding.values())]
    if not names:
        raise Failure(f"{paths.shorten(path)} is in no project. Add one with `autoresearchd init`, or give --project.")
    if len(names) > 1:
        raise UsageError(f"That folder has the projects {listing(names, 20)}. Choose one with --project.")
    return names[0]


def read(file: Path) -> Runs:
    """Raises Failure for a file that is no log."""
    lines, cause = layouts.read(file).split("\n"), ""
    for dialect in (jsonl, tsv):
        runs = Runs(one_line(file.name))
        dialect.read(lines, runs)
        if runs.found or (runs.format and not runs.skipped):
            return runs
        if runs.format:
            cause = "has no run that can be read. In line {}, {}. Repair it.".format(*runs.skipped[0])
    cause = cause or (
        "is no log of an autoresearch tool. Give one with a JSON object for each run, or a table whose header has "
        "commit, the metric, status and description."
    )
    raise Failure(f"{paths.shorten(file)} {cause}")


def bring(log: Log, project: str, files: list[Path]) -> list[Result]:
    """Nothing is added unless every file is a log."""
    logs, results = {file: read(file) for file in files}, []
    with log.exclusive():
        logged = reader.Cursor().advance()
        keys = {row.key for row in logged if isinstance(row, rows.Imported) and row.project == project}
        for file, runs in logs.items():
            new = [structs.replace(row, project=project) for row in runs.found if row.key not in keys]
            keys.update(row.key for row in new)
            log.append(*new)
            skipped = [Skipped(*each) for each in runs.skipped]
            results.append(
                Result(one_line(str(file), 4096), runs.format, len(new), len(runs.found) - len(new), skipped)
            )
    return results
