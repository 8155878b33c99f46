"""What `status` does. It needs no click, so that the entry point can leave that unloaded for the usual call."""

import sys
from pathlib import Path

import msgspec

from autoresearchd.cli import configs
from autoresearchd.config import remembered
from autoresearchd.log.log import Log
from autoresearchd.views.status import status_text
from autoresearchd.views.status.status import gather_fully


def show(config_file: Path | None = None, name: str | None = None, *, as_json: bool = False) -> None:
    config, error = configs.load_or_last_good(config_file or configs.usual_file(), remembered.load)
    if name:
        config.projects = [configs.find_project(config, name)]
    now = gather_fully(config, Log(), error)
    if as_json:
        encoded = msgspec.json.format(msgspec.json.encode(now), indent=2)
        sys.stdout.buffer.write(encoded + b"\n")  # JSON is UTF-8, whatever the locale.
        sys.stdout.buffer.flush()
    else:
        status_text.show(now)
