"""A terminal whose character set lacks some of what there is to print."""

import pytest

NAME = "日本"


@pytest.mark.slow
def test_commands_print_what_they_can(world):
    world.configure(world.project(world.repo(), name=NAME))
    world.run("echo 90 > value.txt", project=NAME)
    world.cli("idea", NAME, NAME)
    world.cli("steer", NAME, NAME)
    world.env["PYTHONIOENCODING"] = "latin-1"

    commands = [["status"], ["log"], ["report"], ["show", NAME, 1], ["steer", NAME], ["pause", NAME]]
    for command in commands:
        assert "??" in world.cli(*command).stdout, command


def test_json_and_yaml_are_utf_8_all_the_same(world):
    world.configure(world.project(world.repo(), name=NAME))
    world.env["PYTHONIOENCODING"] = "latin-1"

    assert world.status(NAME)["name"] == NAME
    assert world.json("config")["projects"][0]["name"] == NAME
    assert NAME in world.cli("config").stdout
