"""`status` is mostly imports. benchmarks/overhead.py times it, and these tests keep the slow ones out."""

import subprocess

import pytest

from autoresearchd.views.status.screen import Line

SLOW_LIBRARIES = {"click", "git", "inspect", "pathspec", "psutil", "rich.console", "rich.text", "yaml"}
SLOW_TO_LOAD = SLOW_LIBRARIES | {"autoresearchd.experiment"}


def modules_loaded(world, *arguments):
    env = world.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    report = subprocess.run(["autoresearchd", *arguments], env=env, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_status_loads_no_slow_library_for_a_project_with_winners(world):
    world.app()
    world.run("echo 90 > value.txt")
    assert "yaml" in modules_loaded(world, "status")

    assert modules_loaded(world, "status") & SLOW_TO_LOAD == set()


def test_status_sees_a_change_of_the_config_at_once(world):
    world.app()
    world.cli("status")

    world.config_file.write_text(world.config_file.read_text().replace("benchmarks", "benchmerks"))

    assert "benchmerks" in world.cli("status", code=2).stderr


def test_status_sees_a_change_of_a_variable_that_the_config_names(world):
    repo = world.repo()
    world.configure(world.project(repo) | {"path": "$WORK/app"})

    def state(folder):
        world.env["WORK"] = str(folder)
        return world.json("status")["projects"][0]["state"]

    assert (state("/nowhere"), state(repo.path.parent)) == ("blocked", "idle")


@pytest.mark.parametrize(
    ("width", "rows"),
    [
        (20, ["\x1b[1;31mone two\x1b[0m three", "four"]),
        (5, ["\x1b[1;31mone\x1b[0m", "\x1b[1;31mtwo\x1b[0m", "three", "four"]),
    ],
)
def test_a_line_keeps_its_colours_when_it_is_wrapped(width, rows):
    line = Line(("one two", "bold red"), " three\nfour")
    assert [row.in_colour() for row in line.wrapped(width)] == rows


def test_a_line_is_cut_by_the_width_of_its_characters():
    assert Line("日本語です").cut(7).text == "日本語…"


def test_wide_characters_are_wrapped_by_their_width():
    assert [row.text for row in Line("日本語です").wrapped(6)] == ["日本語", "です"]
