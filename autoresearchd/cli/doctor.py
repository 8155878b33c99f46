"""`doctor`: running the checks of `setup/doctor/`, and printing each result as it comes."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from autoresearchd.base import signals
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import count, printable
from autoresearchd.cli import common, configs, json_output

if TYPE_CHECKING:
    from autoresearchd.setup.doctor.diagnosis import Diagnosis

_DETAIL_INDENT = " " * 21  # The width of the columns before a detail.


@click.command()
@common.optional_project_argument
@common.json_option
@common.config_option
def doctor(name: str | None, as_json: bool) -> None:
    """Check the machine and the projects, spending nothing."""
    from autoresearchd.setup.doctor.diagnosis import Level

    signals.raise_on_end()
    if as_json:
        diagnoses = list(_examine(name))
    else:
        diagnoses = _print_as_they_come(_examine(name))
    levels = [diagnosis.status for diagnosis in diagnoses]
    failures = levels.count(Level.FAILURE)

    if as_json:
        json_output.show({"ok": not failures, "checks": diagnoses})
    if failures:
        raise Failure(f"\n{count(failures, 'check')} failed. The fix is given with each.")
    if not as_json:
        _print_ready(warnings=levels.count(Level.WARNING))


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
    projects = config.projects
    if name:
        projects = [configs.find_project(config, name)]

    yield from of_machine(config)
    if not projects:
        yield Diagnosis("config", Level.FAILURE, "There is no project yet. Run `autoresearchd init` in a repository.")
    for project in projects:
        yield from of_project(config, file, project, common.show_phase)


def _print_as_they_come(diagnoses: "Iterable[Diagnosis]") -> "list[Diagnosis]":
    printed: list[Diagnosis] = []
    for diagnosis in diagnoses:
        common.show_phase("")
        if not printed or printed[-1].project != diagnosis.project:
            _print_heading(diagnosis.project)
        _print_diagnosis(diagnosis)
        printed.append(diagnosis)
    return printed


def _print_heading(project: str | None) -> None:
    if project:
        click.secho(printable(f"\n{project}"), bold=True)
    else:
        click.secho("This machine", bold=True)


def _print_diagnosis(diagnosis: "Diagnosis") -> None:
    from autoresearchd.setup.doctor.diagnosis import Level

    colours = {Level.OK: "green", Level.WARNING: "yellow", Level.FAILURE: "red"}
    level = click.style(f"{diagnosis.status:8}", fg=colours[diagnosis.status])
    detail = printable(diagnosis.detail).replace("\n", "\n" + _DETAIL_INDENT)
    click.echo(f"  {level} {diagnosis.check:9} {detail}")


def _print_ready(warnings: int) -> None:
    if warnings:
        click.echo(f"\nReady, with {count(warnings, 'warning')}.")
    else:
        click.echo("\nReady.")
