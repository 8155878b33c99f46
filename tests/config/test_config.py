"""Configs as people write and save them."""

import codecs
import re
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.base.errors import UsageError
from autoresearchd.config.load import load, parse
from autoresearchd.config.schema import Config

ROOT = Path(__file__).parents[2]
SHORT = """\
projects:
  - path: ~/.claude
    benchmarks: []
    time_limit_minutes: 5
  - path: ~/work/billing
    benchmarks: ["go test ./...", "go build ./..."]
    time_limit_minutes: 10

token_threshold:
  context_remaining_pct: 60
  api_budget_usd: 5.00
"""
ONE = "projects:\n  - path: /p\n    benchmarks: [make]\n"


def read(text):
    return parse(text, Path("/etc/autoresearch.yaml"))


def test_the_short_config_resolves_to_the_documented_defaults(world):
    world.config_file.write_text(SHORT)
    config = world.json("config")
    own, billing = config["projects"]
    assert (own["name"], own["mode"], own["merge"]) == ("claude-config", "judge", "review")
    assert (billing["name"], billing["path"]) == ("billing", f"{world.home}/work/billing")
    assert (billing["mode"], billing["merge"], billing["critic"]) == ("improve", "auto", True)
    assert (billing["metric"]["direction"], billing["metric"]["min_effect"]) == ("lower", 0.01)
    assert (config["budget"]["daily_usd"], config["budget"]["experiment_usd"]) == (15, 2)
    assert yaml.safe_load(world.cli("config").stdout) == config


def test_a_bad_config_names_file_line_and_key_and_exits_2(world):
    other = world.home / "other.yaml"
    other.write_text(SHORT.replace("time_limit_minutes: 10", "time_limit_mins: 10"))
    expected = "~/other.yaml:7: projects[1].time_limit_mins: unknown key. Did you mean `time_limit_minutes`?\n"
    for command in (["--config", other, "config"], ["start", "--config", other], ["run", "x", "--config", other]):
        assert world.cli(*command, code=2).stderr == expected
    assert "There is no config at ~/.claude/autoresearch.yaml" in world.cli("status", code=2).stderr


def test_claude_config_dir_moves_everything(world):
    world.app()
    world.claude_dir.rename(world.home / "elsewhere")
    world.env["CLAUDE_CONFIG_DIR"] = str(world.home / "elsewhere")
    world.cli("run", "app", "-n", 1)
    assert (world.home / "elsewhere/autoresearch/log.jsonl").exists()
    assert not world.claude_dir.exists()


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SHORT.encode(),
        SHORT.replace("\n", "\r\n").encode(),
        SHORT.replace("\n", "\r").encode(),
        SHORT.replace("\n", "\r\n").encode("utf-16"),
        SHORT.encode("utf-16-be"),
        SHORT.replace("  ", "\xa0\xa0").replace(": ", ":\xa0").encode(),
        SHORT.replace("  ", "\t").encode(),
        SHORT.replace("\n  ", "\n\t").encode(),
        SHORT.replace("  ", "\t").replace("- ", "-\t").encode(),
        SHORT.replace("  context", "\tcontext").replace("  api", "\tapi").encode(),
        SHORT.replace(" []", " ~\n    writable: ~\n    stop: {hours: none}").encode() + b"hours: always\nnotify: ~",
        SHORT.replace("60", "60%").replace("5.00", "$5").encode(),
        SHORT.replace("60", '"60 %"').replace("5.00", "5,00 USD").encode(),
        SHORT.replace(" []", "").replace("~/work", "$HOME/work").replace("~/.claude", "${HOME}/.claude/").encode(),
    ],
)
def test_any_editor_and_any_usual_spelling_gives_the_same_config(tmp_path, saved):
    (tmp_path / "saved.yaml").write_bytes(saved)
    assert load(tmp_path / "saved.yaml") == read(SHORT)


def test_tabs_in_a_script_stay():
    config = read(ONE + "    setup: |\n      cat <<-END\n      \tall: x\n      \tEND\nbudget:\n\tdaily_usd: 5\n")
    assert config.projects[0].setup == ["cat <<-END\n\tall: x\n\tEND"]


def test_values_are_read_as_they_were_meant():
    config = read(
        "hours: 22:00-7:00\nsandbox: Off\nagent: {kind: Command, command: run, args: 1.10}\n"
        "projects:\n"
        "  - &first {path: app, branch: 1.10, benchmarks: true, merge: REVIEW, scope: ./src, critic: No}\n"
        "  - {<<: *first, name: 2, agent: {kind: claude}, metric: {name: ms, direction: Lower, min_effect: 0.5%}}\n"
    )
    first, second = config.projects
    assert (config.hours, config.sandbox, first.agent.args) == ("22:00-07:00", False, ["1.10"])
    assert (first.path, first.branch, first.benchmarks, first.scope) == ("/etc/app", "1.10", ["true"], ["/src"])
    assert (second.name, second.merge, second.critic, second.metric.min_effect) == ("2", "review", False, 0.005)
    assert (first.agent.command, second.agent.command) == ("run", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "    benchmarks: [b]\n", ":4: projects[0].benchmarks: is also set on line 3"),
        (ONE + "    metric: {min_effect: 5}\n", "write 5% or 0.05"),
        (ONE + "    metric: {name: ms}\n", ":4: projects[0].metric.direction: is missing"),
        (ONE + "    metric: {pattern: 'a', direction: lower}\n", "exactly one group"),
        (ONE + "    metric: {bounds: [2, 1]}\n", "[low, high]"),
        (ONE + "    time_limit_minutes: 1,500\n", "thousands or decimals"),
        (ONE + "    time_limit_minutes: .inf\n", "expected a number"),
        (ONE + "    merge: always\n", "one of auto, review"),
        (ONE + "    copy: ../secrets\n", "inside the project"),
        (ONE + "    scope:\n      - *.py\n", ":5: not valid YAML"),
        (ONE + "    scope:\n      - !docs\n", "put quotes around it"),
        (ONE + "    setup:\n      - echo a: b\n", ":5: projects[0].setup[0]: expected one value"),
        (ONE + "\t\t\tgoal: x\n", "not tabs"),
        (ONE + "    metric:\n\t\tname: ms\n", "not tabs"),  # The metric's name, or the project's?
        ("projects:\n\t- path: /p\n\t  metric:\n\t\tname: ms\n", "not tabs"),
        ("budget:\n\tdaily: 5\n", ":2: budget.daily: unknown key"),
        (ONE + "  - path: /other/P\n", "is also called"),
        (ONE + "agent: {kind: command}\n", "agent.command: is missing"),
        ("projects:\n  - name: x\n", ":2: projects[0].path: is missing"),
        ("token_threshold: {context_remaining_pct: 0.6}", "write 60"),
        ("token_threshold: {context_remaining_pct: 100}", "no experiment could ever start"),
        ("token_threshold: {api_budget_usd: 5}\nbudget: {daily_usd: 5}", ":2: budget.daily_usd"),
        ("budget: {daily_usd: 1}", "no experiment could ever start"),
        ("hours: 9pm-7am", "24-hour clock"),
        ("just text", "expected keys"),
        ("[" * 5000, "nested too deeply"),
        ("agent: &a {<<: *a}", "alias holds itself"),
        ("projects: [&p {path: a, setup: [" + "x," * 300 + "]}" + ", *p" * 300 + "]", "use fewer aliases"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_is_wrong_or_ambiguous_names_its_cause(text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        read(text)


def test_a_file_that_is_too_large_or_not_text_is_refused(tmp_path):
    for content, message in ((b"#" * 300_000, "larger than 256 KB"), (b"a: 1\n# caf\xe9", ":2: is not UTF-8")):
        (tmp_path / "saved.yaml").write_bytes(content)
        with pytest.raises(UsageError, match=message):
            load(tmp_path / "saved.yaml")


def keys_of(schema, prefix=""):
    for name, hint in get_type_hints(schema).items():
        inner = [each for each in (hint, *get_args(hint)) if hasattr(each, "__struct_fields__")]
        yield from keys_of(inner[0], "" if name == "projects" else f"{prefix}{name}.") if inner else [prefix + name]


KEYS = sorted({part for key in keys_of(Config) for part in key.split(".")} | {"projects"})
VALUES = st.recursive(
    st.one_of(st.none(), st.booleans(), st.floats(), st.integers(), st.text(), st.sampled_from(["5%", "lower", "~x"])),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


@given(
    st.text()
    | st.builds(
        lambda key, value: yaml.safe_dump({"projects": [{"path": "/p", key: value}]}), st.sampled_from(KEYS), VALUES
    )
)
def test_any_text_gives_a_config_that_workers_can_read_or_a_message(text):
    try:
        config = read(text)
    except UsageError as error:
        assert str(error).startswith("/etc/autoresearch.yaml:")
    else:
        assert msgspec.json.decode(msgspec.json.encode(config), type=Config) == config


def test_the_reference_lists_every_key_and_the_examples_load():
    reference = (ROOT / "docs/config.md").read_text()
    assert [key for key in keys_of(Config) if f"`{key}`" not in reference] == []
    assert all(load(example).projects for example in (ROOT / "config").glob("*.yaml"))
