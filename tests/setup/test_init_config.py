"""Adding a project to configs as people write them."""

import pytest

from autoresearchd.base.errors import Failure, UsageError
from autoresearchd.config.load import load
from autoresearchd.setup.editing import config_edit

NEW = {"path": "/new", "goal": "naïve: yes # really", "benchmarks": ["make 'a b'"], "metric": {"command": "true"}}

SHAPES = {
    "empty": "",
    "only comments": "# mine\n# no line end",
    "a document's start": "---\n# mine\n",
    "no projects": "# mine\nsandbox: false  # why\n\n# the end\n",
    "no value": "projects:  # none yet\nsandbox: false\n",
    "no value, at the end": "projects:",
    "block": "projects:\n  - path: /a  # first\n    # goal: later\n\n# Money\nbudget:\n    experiment_usd: 1  # low\n",
    "block, not indented": "projects:\n- path: /a\n  benchmarks:\n  - x\nbudget:\n",
    "block, all indented": "  projects:\n      -   path: /a",
    "block scalar last": "projects:\n  - path: /a\n    goal: |\n      one\n      # two\n\nsandbox: false\n",
    "anchors": "projects: &all\n  - &a {path: /a}\n  - <<: *a\n    name: b\nbudget: {}\n",
    "flow": "projects: [{path: /a}]  # mine\nbudget: {experiment_usd: 1}\n",
    "flow, over lines": "projects: [\n  {path: /a},  # first\n]\n",
    "json": '{"projects": [{"path": "/a"}], "sandbox": false}\n',
    "json, empty": "{}",
    "no-break spaces": "projects:\n\xa0\xa0- path: /a\n\xa0\xa0\xa0\xa0goal: x\n",
    "one, without a list": "projects:\n  path: /a  # mine\n  goal: x\nsandbox: false\n",
    "one in flow, without a list": "projects: {path: /a}\n",
    "a document's end": "projects:\n  - path: /a\n...\n",
}


def holds_in_order(whole, part):
    rest = iter(whole)
    return all(each in rest for each in part)


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_text_is_only_inserted(tmp_path, text, encoding, line_end):
    file, text = tmp_path / "config.yaml", text.replace("\n", line_end)
    file.write_bytes(text.encode(encoding))
    before = load(file)

    config_edit.save(file, NEW, {"daily_usd": 7})

    after, saved = load(file), file.read_bytes().decode(encoding)
    assert after.projects[:-1] == before.projects
    assert (after.projects[-1].goal, after.projects[-1].benchmarks) == (NEW["goal"], NEW["benchmarks"])
    assert (after.budget.daily_usd, after.budget.experiment_usd) == (7, before.budget.experiment_usd)
    assert holds_in_order(saved, text) and file.read_bytes() == saved.encode(encoding)
    assert line_end not in text or saved.count("\n") == saved.count(line_end)


def test_values_are_replaced_and_comments_stay_with_what_they_describe(tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text("projects: []  # none\n\n# Money\nbudget:\n  daily_usd: $5  # tight\n")

    config_edit.save(file, {"path": "/a"}, {"daily_usd": 7})
    file.write_text(file.read_text().replace("/a\n", "/a\n    # goal: later\n"))
    config_edit.save(file, {"path": "/b"}, {})

    assert file.read_text() == (
        "projects:  # none\n  - path: /a\n    # goal: later\n  - path: /b\n"
        "\n# Money\nbudget:\n  daily_usd: 7  # tight\n"
    )


def test_a_link_and_the_mode_stay(tmp_path):
    real, link = tmp_path / "dotfiles.yaml", tmp_path / "config.yaml"
    real.write_text("# mine\n")
    real.chmod(0o640)
    link.symlink_to(real.name)

    config_edit.save(link, {"path": "/a"}, {})

    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_text() == "# mine\nprojects:\n  - path: /a\n"


@pytest.mark.parametrize(
    ("text", "error"),
    [("projects: [\n", UsageError), ("<<: {projects: [{path: /a}]}\n", Failure)],
    ids=["broken", "merged"],
)
def test_a_config_that_would_lose_something_is_left_alone(tmp_path, text, error):
    file = tmp_path / "config.yaml"
    file.write_text(text)
    with pytest.raises(error, match=r"config\.yaml"):
        config_edit.save(file, NEW, {})
    assert file.read_text() == text
