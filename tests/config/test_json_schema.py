"""The JSON Schema accepts what the config's reader accepts, and catches slips."""

import json
import re
from pathlib import Path

import msgspec
import pytest
import yaml
from jsonschema import Draft7Validator

from autoresearchd.base.errors import UsageError
from autoresearchd.config import json_schema
from autoresearchd.config.load import parse

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads(json_schema.text())
VALIDATOR = Draft7Validator(SCHEMA)
ONE = "projects:\n  - path: /p\n    benchmarks: [make]\n"


def read(text):
    return parse(text, Path("/etc/autoresearch.yaml"))


def properties(schema, prefix=""):
    for form in schema["anyOf"]:
        for name, each in form.get("properties", {}).items():
            yield prefix + name, each
            yield from properties(each, f"{prefix}{name}.")


def test_it_is_printed_without_a_config(world):
    printed = json.loads(world.cli("config", "--schema").stdout)
    Draft7Validator.check_schema(printed)
    assert printed == SCHEMA
    assert not world.state.exists()


def test_every_key_has_a_description_and_fixed_defaults_are_given():
    keys = dict(properties(SCHEMA))
    assert [key for key, each in keys.items() if not each["description"]] == [], "give each a Doc in the schema"
    assert [key for key, each in keys.items() if "](" in each["description"]] == []
    assert (keys["budget.experiment_usd"]["default"], keys["projects.keep_simpler"]["default"]) == (2, False)
    assert "default" not in keys["projects.merge"]
    assert keys["projects.merge"]["description"].endswith("Default: `auto`; `review` for `judge`.")
    assert keys["projects.notify"]["description"] != keys["notify"]["description"]


@pytest.mark.parametrize("example", sorted((ROOT / "config").glob("*.yaml")), ids=lambda file: file.name)
def test_it_accepts_each_example_as_written_and_as_resolved(example):
    VALIDATOR.validate(yaml.safe_load(example.read_text()))
    VALIDATOR.validate(msgspec.to_builtins(read(example.read_text())))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "projects: {path: ~, name: home, benchmarks: make, scope: src/, frozen: ~, stop: {hours: none}}",
        "projects: [{path: ~/p, branch: 1.10, benchmarks: [true, ~], merge: REVIEW, critic: 'No', max_files: '3'}]",
        ONE + "    metric: {min_effect: 5%, bounds: [-1e3, 1e3], slow: Auto}\n    time_limit_minutes: 0,5",
        ONE + "    guards: {name: mb, direction: Lower, max_regression: 0.05}",
        ONE + "    agent: {kind: sweep, parameters: {file: a, pattern: (a), values: [1, 0.5, x]}}",
        "token_threshold: {context_remaining_pct: 60 %, api_budget_usd: $5}\nbudget:\n  daily_usd: 20,00 USD",
        "hours: 22:00-07:00\nsandbox: Off\nnotify:\nbudget: ''",
    ],
)
def test_it_accepts_what_people_write(text):
    read(text)
    VALIDATOR.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text",
    [
        "project: []",
        "budget: {daily: 5}",
        "budget: {experiment_usd: 0}",
        "budget: {daily_usd: lots}",
        "sandbox: maybe",
        "token_threshold: {context_remaining_pct: 101}",
        "projects: [{name: x}]",
        "projects: {path: /p, benchmark: make}",
        ONE + "    metric: {min_efect: 5%}",
        ONE + "    metric: {min_effect: 5}",
        ONE + "    merge: always",
        ONE + "    max_files: 1.5",
        ONE + "    guards: [{name: mb, direction: ~, max_regression: 5%}]",
        ONE + "    setup:\n      - echo a: b",
    ],
)
def test_it_refuses_what_the_reader_refuses(text):
    with pytest.raises(UsageError):
        read(text)
    assert not VALIDATOR.is_valid(yaml.safe_load(text))


@pytest.mark.slow
def test_a_config_that_init_creates_names_the_schema_and_install_renews_it(world):
    world.cli("init", world.repo().path, "--benchmark", "sh check.sh", "--yes")
    named = re.match(r"# yaml-language-server: \$schema=(\S+)\n", world.config_file.read_text())[1]
    saved = world.config_file.parent / named
    Draft7Validator(json.loads(saved.read_text())).validate(yaml.safe_load(world.config_file.read_text()))

    saved.write_text("{}")
    world.cli("install", "--no-systemd")
    assert json.loads(saved.read_text()) == SCHEMA
