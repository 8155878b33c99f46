"""Having a workload written and proved, and making it the metric if the user agrees."""

import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.base.text import head, quoted
from autoresearchd.config.schema import Config, Project
from autoresearchd.log import wording
from autoresearchd.measure.probes.probe import FOLDER_VARIABLE, RUN, Probe, Unusable
from autoresearchd.setup.editing import config_edit
from autoresearchd.setup.terminal import confirm, say
from autoresearchd.setup.workload import proof, writer
from autoresearchd.worker.rehearsal import Rehearsal, rehearse
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.removal import remove_tree

_MOST_SHOWN = 4000  # Characters of each file.
_READ_ONLY = 0o500


def offer(config: Config, file: Path, project: Project, wish: str, on_phase: Callable[[str], None]) -> str:
    """Write, prove and show a workload. Gives the command that runs it."""
    _require_no_other_metric(project)
    config_edit.with_metric_command(file, project.name, "true")  # Before any money is spent.
    say("An agent is writing the workload.")
    try:
        with (
            rehearse(config, file, project, on_phase) as rehearsal,
            writer.hire(config, project, rehearsal.workspace, wish) as hired,
        ):
            return _have_written(hired, lambda workload: _try(workload, rehearsal, file, project.name))
    except CommandFailed as failure:
        raise Failure(f"The set-up fails: {failure}\nSee `{wording.command('doctor', project)}`.") from None


def adopt(file: Path, project: Project, command: str, *, assume_yes: bool) -> None:
    if not confirm(f"Make this the metric of {project.name}?", assume_yes=assume_yes):
        lines = quoted(config_edit.render({"metric": {"command": command}}).rstrip())
        raise Failure(f"The config is unchanged. To use the workload after all, add this to the project:\n{lines}")
    config_edit.save_metric_command(file, project.name, command)
    say(f"It is now the metric. Next: `{wording.command('run', project, '-n 1')}`.")
    if not project.benchmarks:
        say("No command checks that the code stays correct. Add one to `benchmarks`.")


def _require_no_other_metric(project: Project) -> None:
    if project.has_prompt and project.metric.is_wall_time and not (project.guards or project.holdout):
        return
    keys = "`metric`, `guards` and `holdout`"
    raise UsageError(f"{project.name} has a metric of its own. To replace that, first remove {keys} from the config.")


def _have_written(hired: writer.WorkloadWriter, try_out: Callable[[Probe], str]) -> str:
    """One with a fault goes back to its writer once."""
    try:
        try:
            return try_out(hired.write())
        except Unusable as why:
            if not hired.has_money:
                raise
            say(f"Sent back, as it {why.summary}")
            return try_out(hired.write(complaint=f"The workload {why}"))
    except Unusable as why:
        raise Failure(f"The workload {why}\nNothing was changed. Try again, with more about what to measure.") from None


def _try(workload: Probe, rehearsal: Rehearsal, file: Path, name: str) -> str:
    with _stored(workload, name) as folder:
        command = f"{FOLDER_VARIABLE}={shlex.quote(str(folder))} sh {shlex.quote(str(folder / RUN))}"
        _, measured = config_edit.with_metric_command(file, name, command)
        say("Trying it.")
        findings = proof.prove(workload, rehearsal, measured)
    for path, content in sorted(workload.files.items()):
        say(f"\n{paths.shorten(folder / path)}:\n")
        say(quoted(head(content.decode(errors="replace").rstrip(), _MOST_SHOWN)))
    say("\n" + "\n".join(findings))
    return command


@contextmanager
def _stored(workload: Probe, project: str) -> Iterator[Path]:
    """It stays only if the block ends well. The sandbox lets no agent or command write there."""
    parent = paths.workloads_dir(project)
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="", dir=parent))
    try:
        workload.write(folder, rights=_READ_ONLY)
        yield folder
    except BaseException:
        remove_tree(folder)
        raise
