"""Commands that set up a project and check it."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autoresearchd.base import paths, signals
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common

if TYPE_CHECKING:
    from autoresearchd.setup.doctor.diagnosis import Diagnosis

_COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}


def _amount(typed: str) -> float:
    from autoresearchd.setup.init.answers import amount

    return amount(typed)


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--name", metavar="NAME", help="The project's name. Default: its folder's.")
@click.option("--mode", type=click.Choice(["improve", "judge", "fix", "debug", "security"]), help="Default: improve.")
@click.option("--goal", metavar="TEXT", help="What the agent is asked for.")
@click.option("--benchmark", "benchmarks", multiple=True, metavar="COMMAND", help="A command that must pass.")
@click.option("--metric", metavar="NAME", help="The number printed as `METRIC NAME=value`. Default: wall time.")
@click.option("--metric-command", metavar="COMMAND", help="What is measured. Default: the benchmarks.")
@click.option("--direction", type=click.Choice(["lower", "higher"]), help="Which way the metric is better.")
@click.option("--scope", multiple=True, metavar="PATTERN", help="What the agent may change.")
@click.option("--setup", multiple=True, metavar="COMMAND", help="A command to run in each fresh worktree.")
@click.option("--copy", multiple=True, metavar="PATH", help="An untracked path to copy into it.")
@click.option("--link", multiple=True, metavar="PATH", help="An untracked path to link into it.")
@click.option("--writable", multiple=True, metavar="FOLDER", help="A further folder that commands may write.")
@click.option("--time-limit", type=_amount, metavar="MINUTES", help="For the agent, and each command. Default: 10.")
@click.option("--experiment-usd", type=_amount, metavar="USD", help="The cap of one experiment, in all projects.")
@click.option("--daily-usd", type=_amount, metavar="USD", help="The cap of one day, over all projects.")
@click.option(
    "--integrity", type=click.Choice(["none", "confirmatory", "exploratory"]), help="For code that analyses study data."
)
@click.option("--study-data", multiple=True, metavar="PATH", help="confirmatory: data that nothing may read.")
@click.option("--analysis-plan", multiple=True, metavar="PATTERN", help="confirmatory: files that fix the analysis.")
@click.option("--yes", "-y", "assume_yes", is_flag=True, help="Ask nothing: take the proposals, and sign off.")
@common.config_option
def init(path: Path, assume_yes: bool, **flags: Any) -> None:
    """Add a project to the config, after trying its commands.

    Commands are proposed for Python, Go, Node and Rust, and taken from an .auto/ folder or a karpathy/autoresearch
    layout. A flag replaces the proposal, and an empty one (--copy '') drops it. --benchmark, --scope, --setup, --copy,
    --link and --writable may be repeated.
    """
    from autoresearchd.setup.init.wizard import add

    given = {
        name: [item for item in value if item.strip()] if isinstance(value, tuple) else value
        for name, value in flags.items()
        if value not in (None, ())
    }
    signals.raise_on_end()
    add(paths.typed(path), common.config_file(), given, assume_yes=assume_yes)


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def doctor(name: str | None, as_json: bool) -> None:
    """Check the machine and the projects, spending nothing."""
    signals.raise_on_end()
    findings: list[Diagnosis] = []
    for finding in _examine(name):
        if not as_json:
            _show(finding, is_first=not findings or findings[-1].project != finding.project)
        findings.append(finding)
    failures, warnings = (sum(each.status == status for each in findings) for status in ("failure", "warning"))
    if as_json:
        common.print_json({"ok": not failures, "checks": findings})
    if failures:
        raise Failure(f"\n{count(failures, 'check')} failed. The fix is given with each.")
    if not as_json:
        click.echo(f"\nReady{', with ' + count(warnings, 'warning') if warnings else ''}.")


def _examine(name: str | None) -> "Iterator[Diagnosis]":
    from autoresearchd.config.load import load
    from autoresearchd.config.schema import Config
    from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level
    from autoresearchd.setup.doctor.machine import of_machine
    from autoresearchd.setup.doctor.project import of_project

    file = common.config_file()
    try:
        config = load(file) if file.exists() else Config()
    except UsageError as error:
        yield from of_machine(Config())
        yield Diagnosis("config", Level.FAILURE, str(error))
        return
    projects = [common.find_project(config, name)] if name else config.projects
    yield from of_machine(config)
    if not projects:
        yield Diagnosis("config", Level.FAILURE, "There is no project yet. Run `autoresearchd init` in a repository.")
    for project in projects:
        yield from of_project(config, file, project, _show_phase)


def _show_phase(phase: str) -> None:
    """On one line, which the next finding overwrites."""
    if sys.stderr.isatty():
        click.echo(f"\x1b[K  {phase}\r" if phase else "\x1b[K", nl=False, err=True, color=True)


def _show(finding: "Diagnosis", *, is_first: bool) -> None:
    _show_phase("")
    if is_first:
        click.secho(printable(f"\n{finding.project}") if finding.project else "This machine", bold=True)
    status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
    click.echo(f"  {status} {finding.check:9} " + printable(finding.detail).replace("\n", "\n" + " " * 21))


COMMANDS: list[click.Command] = [init, doctor]
