"""A probe: a command that prints one line for each input, with the files that it needs."""

from dataclasses import dataclass, field
from pathlib import Path

from autoresearchd.base import tree
from autoresearchd.base.text import below_headline, headline

FOLDER_VARIABLE = "AUTORESEARCH_PROBE_DIR"
RUN = "run"
WORKLOAD = "workload"

_MOST_BYTES = 4_000_000


class Unusable(Exception):
    """A probe proves nothing. The text says why, and completes "The probe …"."""

    @property
    def summary(self) -> str:
        return headline(str(self))

    @property
    def output(self) -> str:
        return below_headline(str(self))


@dataclass(frozen=True)
class Probe:
    command: str
    files: dict[str, bytes] = field(default_factory=dict)  # They are in the probe's folder while it runs.

    @property
    def is_users(self) -> bool:
        """Whether it is the config's command. That has no trust to earn."""
        return not self.files

    @property
    def workload(self) -> "Probe | None":
        if WORKLOAD not in self.files:
            return None
        return Probe(_command_for(WORKLOAD), self.files)

    def write(self, folder: Path, rights: int = 0o700) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(rights)


def read(folder: Path) -> Probe:
    """Take what an agent has written. A link is left out, since we could read more through it than the agent may."""
    real = folder.parent.resolve() / folder.name
    files = [file for file in tree.files(real) if file.is_file() and file.resolve() == file]
    if any(tree.is_too_deep(str(file.relative_to(real))) for file in files):
        raise Unusable("has folders that are nested too deeply")
    if real / RUN not in files:
        raise Unusable(f"has no file `{RUN}`")
    if sum(file.stat().st_size for file in files) > _MOST_BYTES:
        raise Unusable(f"is larger than {_MOST_BYTES:,} bytes")
    try:
        return Probe(_command_for(RUN), {str(file.relative_to(real)): file.read_bytes() for file in files})
    except PermissionError as error:
        raise Unusable(f"has a file that cannot be read: {Path(error.filename).name}") from None


def _command_for(script: str) -> str:
    return f'sh "${FOLDER_VARIABLE}/{script}"'
