"""The off switch: set by `stop`, cleared by `start`."""

from pathlib import Path

from autoresearchd.base import files, paths


def file() -> Path:
    return paths.state_dir() / "off"


def is_off() -> bool:
    return file().exists()


def turn_off() -> None:
    files.write_state(file(), b"", sync=True)


def turn_on() -> None:
    file().unlink(missing_ok=True)
