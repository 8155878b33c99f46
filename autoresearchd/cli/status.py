"""What `status` does. It needs no click, so that the entry point can leave that unloaded for the usual call."""

from pathlib import Path

from autoresearchd.cli import configs, json_output
from autoresearchd.config import remembered
from autoresearchd.log.log import Log
from autoresearchd.views.status import inquiry


def show(config_file: Path | None = None, name: str | None = None, *, as_json: bool = False) -> None:
    config, error = configs.load_or_last_good(config_file or configs.usual_file(), remembered.load)
    if name:
        config.projects = [configs.find_project(config, name)]
    now = inquiry.gather(config, Log(), error)
    if as_json:
        json_output.show(now)
        return

    from autoresearchd.views.status import status_text  # The inquiry has loaded it, while it waited for git.

    status_text.show(now)
