"""The config as it was last parsed. For `status`, which would spend a sixth of its time on loading the parser."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from autoresearchd.base import files, live, paths
from autoresearchd.config import digests
from autoresearchd.config.schema import Config

_NAME = "parsed-config"
_MOST_BYTES = 1024 * 1024  # More than a config may have.


class _Parsed(msgspec.Struct):
    source: str
    config: Config


def load(path: Path) -> Config:
    """As `load.load`, but no keys are protected: the config is to be looked at, and no command is to be run from it."""
    source = _source(path)
    with suppress(OSError, msgspec.DecodeError):
        parsed = msgspec.json.decode(live.file(_NAME).read_bytes(), type=_Parsed)
        if parsed.source == source:
            return parsed.config

    from autoresearchd.config.load import load as parse

    config = parse(path)
    with suppress(OSError, UnicodeError):  # It only saves time.
        files.write_state(live.file(_NAME), msgspec.json.encode(_Parsed(source, config)))
    return config


def _source(path: Path) -> str:
    """Identify what a config follows from: its file, the variables that it names, the user's folders, and our code."""
    text = b""
    if path.is_file():
        with suppress(OSError), path.open("rb") as file:
            text = os.path.expandvars(file.read(_MOST_BYTES))
    places = [path.absolute(), Path.home(), paths.claude_dir()]
    code = [files.stamp(Path(__file__).parent / folder) for folder in (".", "schema", "resolving")]
    return digests.digest(text, files.stamp(path), ascii(places), code)
