"""The probes that have earned trust. They lie in the state folder, which no agent or command can read."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autoresearchd.base import files, paths
from autoresearchd.base.text import printable
from autoresearchd.experiment.model import Plan, Proposal
from autoresearchd.measure.probes import probe as probes
from autoresearchd.measure.probes.probe import Probe
from autoresearchd.workspace.removal import remove_tree

_MOST_KEPT = 20
_ABOUT = "about.json"
_FILES = "files"


class _About(msgspec.Struct):
    experiment: int
    changed: list[str]  # The files of the change that it was written for.


@dataclass(frozen=True)
class KeptProbe:
    folder: Path
    experiment: int
    changed: list[str]

    def read(self) -> Probe:
        """Read the probe. Raises Unusable if it has been damaged."""
        return probes.read(self.folder / _FILES)

    def retire(self) -> None:
        remove_tree(self.folder)


def keep(probe: Probe, proposal: Proposal) -> None:
    """Save a probe for later candidates.

    The oldest make room. The file about a probe is written last, so that half of one is never used.
    """
    plan = proposal.plan
    parent = paths.ensure(paths.probes_dir(plan.project.name))
    earlier = _folders(plan.project.name)
    serial = int(earlier[0].name) + 1 if earlier else 1
    folder = parent / f"{serial:04d}"
    probe.write(folder / _FILES)
    about = _About(plan.number, [printable(path) for path in proposal.candidate.files])
    files.write_atomically(folder / _ABOUT, msgspec.json.encode(about))
    for old in earlier[_MOST_KEPT - 1 :]:
        remove_tree(old)


def in_same_files(proposal: Proposal) -> list[KeptProbe]:
    """List the probes that were written for any file of this change, newest first."""
    changed = {printable(path) for path in proposal.candidate.files}
    return [each for each in _all(proposal.plan.project.name) if changed.intersection(each.changed)]


def of_experiment(plan: Plan) -> list[KeptProbe]:
    """List the probes that were written in this experiment, newest first."""
    return [each for each in _all(plan.project.name) if each.experiment == plan.number]


def _all(project: str) -> list[KeptProbe]:
    found = []
    for folder in _folders(project):
        with suppress(OSError, msgspec.DecodeError):
            about = msgspec.json.decode((folder / _ABOUT).read_bytes(), type=_About)
            found.append(KeptProbe(folder, about.experiment, about.changed))
    return found


def _folders(project: str) -> list[Path]:
    """List the probes' folders, newest first."""
    numbered = [folder for folder in paths.probes_dir(project).glob("*") if folder.name.isdecimal()]
    return sorted(numbered, key=lambda folder: int(folder.name), reverse=True)
