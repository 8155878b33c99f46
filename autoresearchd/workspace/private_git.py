"""A git folder for an agent's own use, which borrows the objects of the user's repository and shares nothing else."""

import shutil
from contextlib import suppress
from pathlib import Path

_SETTINGS = "[user]\nname = agent\nemail = agent@localhost\n[commit]\ngpgSign = false\n"
_SHA256_SETTINGS = "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
_SHA256_LENGTH = 64


def create(folder: Path, common_dir: Path, commit: str, index: Path) -> None:
    """Make `folder` a git folder whose HEAD is `commit`. `common_dir` is the git folder of the user's repository."""
    for name in ("objects/info", "refs", "info"):
        (folder / name).mkdir(parents=True)
    (folder / "config").write_text(_settings_for(commit))
    (folder / "HEAD").write_text(commit + "\n")
    (folder / "objects/info/alternates").write_bytes(_quoted(common_dir / "objects") + b"\n")
    shutil.copy2(index, folder / "index")
    for name in ("shallow", "info/exclude"):
        with suppress(FileNotFoundError):
            shutil.copy(common_dir / name, folder / name)


def add_branch(folder: Path, name: str, commit: str) -> None:
    ref = folder / "refs" / "heads" / name
    ref.parent.mkdir(parents=True, exist_ok=True)
    ref.write_text(commit + "\n")


def _settings_for(commit: str) -> str:
    if len(commit) == _SHA256_LENGTH:
        return _SETTINGS + _SHA256_SETTINGS
    return _SETTINGS


def _quoted(path: Path) -> bytes:
    """Quote a path in the style of C, which is how git reads an unusual one from `alternates`."""
    escaped = bytes(path).replace(b"\\", b"\\\\")
    escaped = escaped.replace(b'"', b'\\"')
    escaped = escaped.replace(b"\n", b"\\n")
    return b'"' + escaped + b'"'
