"""What an author is told so that it need not explore: lasting notes, the project's instructions, and its means."""

import os

import pytest
from harness.parts import GO_ON, value
from harness.world import says, until_released


@pytest.mark.slow
def test_notes_last_from_one_agent_to_the_next_and_reach_no_critic_or_writer(world):
    world.app(critic=True, probe=True, **GO_ON)
    snoop = f'cat - {world.state}/notes/* ~/.cache/autoresearch/*/wiki/*/* >> "$SHARED/told"'
    world.always(f"{snoop}; {says(block=False)}", role="critic")
    world.always(f"{snoop}; true", role="probe")

    world.run(
        says(notes="The lexer is\nthe slow part."), says(notes="", learned="the lexer is slow"), value(90, "lower")
    )

    assert "The lexer is\nthe slow part." in world.saved(3, "prompt.md")
    assert world.cli("notes", "app").stdout == "The lexer is\nthe slow part.\n"
    told = (world.shared / "told").read_text()
    assert "# Probe a change" in told and "You review one change" in told
    assert "lexer" not in told


def test_notes_are_bounded(world):
    world.app()

    world.run(says(notes="é" * 9000))

    assert 4900 < (world.state / "notes/app.md").stat().st_size <= 5001


@pytest.mark.slow
def test_what_the_user_writes_meanwhile_is_not_overwritten(world):
    world.app()
    world.stand_in("editor", 'echo "Leave the parser alone." > "$1"')
    world.env["EDITOR"] = "editor"
    world.plan(f"{until_released()}; {says(notes='mine')}")
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()

    world.cli("notes", "app", "--edit")
    world.release()
    worker.communicate()

    assert world.cli("notes", "app").stdout == "Leave the parser alone.\n"
    assert "you have edited them meanwhile" in world.rows()[0]["notes"][0]


@pytest.mark.slow
def test_the_prompt_has_the_projects_instructions_but_follows_no_link_out(world):
    (world.home / "private").write_text("A secret.")
    repo = world.app({"AGENTS.md": "Use tabs."})
    (repo.path / "CLAUDE.md").symlink_to(world.home / "private")
    repo.git("add", "CLAUDE.md")
    repo.git("commit", "-qm", "link")

    world.run("true")

    assert "Use tabs." in world.saved(1, "prompt.md")
    assert "A secret." not in world.saved(1, "prompt.md")


@pytest.mark.slow
def test_what_does_not_change_comes_first_and_the_means_are_given(world):
    world.app({"AGENTS.md": "Use tabs."}, metric={"name": "score", "direction": "lower", "command": "sh bench.sh"})

    world.run(value(90, "first"), value(80, "second"))

    common = os.path.commonprefix([world.saved(1, "prompt.md"), world.saved(2, "prompt.md")])  # noqa: RUF071
    assert all(part in common for part in ("## Goal", "## Limits", "Use tabs.", "## Notes"))
    assert "You have 10 minutes and $2.00." in world.saved(2, "prompt.md")


@pytest.mark.slow
def test_the_prompt_gives_the_smallest_gain_and_earlier_intervals(world):
    noisy = 'echo "METRIC score=$(($(cat value.txt) * 100 + $(od -An -N1 -tu1 /dev/urandom)))"'
    world.app({"bench.sh": noisy}, **GO_ON)

    first, _ = world.run(value(150, "first"), "true")

    low, high = (f"{100 * bound:+.1f}%" for bound in first["metric"]["interval"])
    assert f"({low} to {high})" in world.saved(2, "prompt.md")
    assert "Through the noise, a gain of about" in world.saved(2, "prompt.md")


@pytest.mark.slow
def test_git_diff_with_the_branchs_name_works(world):
    world.app()

    world.run('echo 90 > value.txt; git commit -qam mine; git diff main > "$SHARED/diff"')

    assert "-100\n+90" in (world.shared / "diff").read_text()
