"""Adding to the config as a person would: by inserting text, so that all that is there stays as it is."""

import json
import os
from pathlib import Path
from typing import Any

import yaml
from msgspec import structs

from autoresearchd.base import files, locks, paths
from autoresearchd.base.errors import Failure
from autoresearchd.config import json_schema, load
from autoresearchd.config.resolving import resolve
from autoresearchd.config.schema import Config, Project
from autoresearchd.setup.editing.yaml_text import AliasError, YamlText
from autoresearchd.setup.editing.yaml_write import render

__all__ = ["Keys", "current", "edited", "render", "save", "save_metric_command", "with_metric_command"]

Keys = dict[str, Any]

_PRIVATE = 0o600


def save(file: Path, project: Keys, budget: Keys) -> None:
    """Add a project to the file, and set keys of `budget`. A link is followed, and stays a link."""
    with locks.hold("config"):
        data, _ = edited(file, project, budget)  # Read anew, as the user may have edited the file meanwhile.
        _write(file, data)


def save_metric_command(file: Path, name: str, command: str) -> None:
    with locks.hold("config"):
        data, _ = with_metric_command(file, name, command)
        _write(file, data)


def with_metric_command(file: Path, name: str, command: str) -> tuple[bytes, Project]:
    """Return what `save_metric_command` would write, and the project that this gives."""
    before = current(file)
    names = [project.name for project in before.projects]
    if name not in names:
        raise _cannot_add(file)
    index = names.index(name)
    data = file.read_bytes()
    encoding = json.detect_encoding(data)
    try:
        text = YamlText(data.decode(encoding)).set_in_item("projects", index, "metric", "command", command)
    except (yaml.YAMLError, AliasError):
        raise _cannot_add(file) from None

    after = load.parse(text, file)
    edited_project = after.projects[index]
    after.projects[index] = before.projects[index]
    intended = structs.replace(before.projects[index].metric, command=command)
    if after != before or edited_project.metric != intended:  # An anchor or a merge has taken part.
        raise _cannot_add(file)
    return text.encode(encoding), edited_project


def edited(file: Path, project: Keys, budget: Keys) -> tuple[bytes, Config]:
    """Return what `save` would write, and the config that this gives."""
    before = current(file)
    data = _contents(file)
    encoding = json.detect_encoding(data)
    try:
        text = _insert(data.decode(encoding), project, budget)
    except (yaml.YAMLError, AliasError):
        raise _cannot_add(file) from None
    after = load.parse(text, file)
    if after != _intended(before, project, budget, file):  # With anchors and merges, an edit can show elsewhere too.
        raise _cannot_add(file)
    return text.encode(encoding), after


def current(file: Path) -> Config:
    """The config in the file, or the defaults if there is no file yet."""
    if file.exists():
        return load.load(file)
    return load.parse("", file)


def _write(file: Path, data: bytes) -> None:
    target = Path(os.path.realpath(file))
    if target.exists() and not os.access(target, os.W_OK):
        raise Failure(f"{paths.shorten(target)} is read-only. Make it writable, or add the lines by hand.")
    target.parent.mkdir(parents=True, exist_ok=True)
    files.write_atomically(file, data, sync=True, rights=_PRIVATE)
    json_schema.save()


def _contents(file: Path) -> bytes:
    if file.exists():
        return file.read_bytes()
    if file == paths.default_config():
        return json_schema.modeline().encode()
    return b""  # A config elsewhere may be shared, so it gets no path of this machine.


def _insert(text: str, project: Keys, budget: Keys) -> str:
    text = YamlText(text).append("projects", project)
    for name, value in budget.items():
        text = YamlText(text).set("budget", name, value)
    return text


def _intended(before: Config, project: Keys, budget: Keys, file: Path) -> Config:
    """The config as it should be after the edit, worked out without the file's text."""
    alone = load.parse(render({"projects": [project]}), file).projects[0]
    agent = resolve.overlay(before.agent, {key: getattr(alone.agent, key) for key in project.get("agent", {})})
    added = structs.replace(alone, agent=agent, notify=before.notify)
    return structs.replace(
        before,
        projects=[*before.projects, added],
        budget=structs.replace(before.budget, **budget),
    )


def _cannot_add(file: Path) -> Failure:
    return Failure(f"Cannot add to {paths.shorten(file)} without changing what it says. Add the lines by hand.")
