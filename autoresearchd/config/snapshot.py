"""The daemon's last good config. Workers and views follow it, so a broken save disturbs none of them."""

from pathlib import Path

import msgspec

from autoresearchd.base import files, live
from autoresearchd.config.schema import Config

_NAME = "config"


def file() -> Path:
    return live.file(_NAME)


def write(config: Config) -> None:
    files.write_state(file(), msgspec.json.encode(config))


def read() -> Config | None:
    try:
        return msgspec.json.decode(file().read_bytes(), type=Config)
    except (OSError, msgspec.DecodeError):
        return None
