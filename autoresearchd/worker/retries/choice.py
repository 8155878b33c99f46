"""Which experiments can be retried."""

from autoresearchd.base.errors import Failure
from autoresearchd.config.choices import Integrity
from autoresearchd.config.schema import Project
from autoresearchd.experiment.edits import patches
from autoresearchd.log import records, rows, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Status


def require_possible(row: rows.Experiment, project: Project, past: Past) -> None:
    """Raise Failure, with the next step, unless the experiment can be retried."""
    if problem := _problem(row, project, past):
        raise Failure(f"Cannot retry #{row.id}: {problem}.")


def _problem(row: rows.Experiment, project: Project, past: Past) -> str | None:
    show = f"See `{wording.command('show', project, str(row.id))}`"
    if row.status == Status.KEEP:
        return f"it has won, and is merged. {show}"
    if row.status == Status.HELD:
        return f"it has won, and is held. To land it, run `{wording.command('accept', project, str(row.id))}`"
    if row.status.is_taken_back:
        return f"you {row.status} it. To have it after all, apply its patch yourself. {show}"
    if row.status == Status.FINDING or (project.makes_findings and not row.repairs):
        return f"only a change to the code can be judged again, and this looked for findings. {show}"
    if row.repairs and row.repairs not in past.findings.known:
        return f"the finding that it repairs is no longer known. See `{wording.command('findings', project)}`"
    if row.exploratory and project.integrity != Integrity.EXPLORATORY:
        return "it is exploratory, and must not reach the main branch. Set `integrity: exploratory` again"

    patch = records.read(row.project, row.id, "patch")
    if not patch:
        return f"it has no saved patch. {show}"
    if len(patch) > patches.MOST_BYTES:
        return f"its patch was too large to be saved whole. {show}"
    return None
