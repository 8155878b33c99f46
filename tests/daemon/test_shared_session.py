"""Our session, with the user's own panes in it, and on the oldest tmux."""

import shutil

import pytest
from harness.world import wait_for

# What tmux 3.2a refuses, in its words.
OLD_TMUX = """\
case "$*" in
  *"set-hook -w -t"*window-resized*) echo "invalid option: window-resized" >&2; exit 1;;
esac
exec {real} "$@"
"""


def panes(world):
    return world.tmux("list-panes", "-s", "-t", "=autoresearch", "-F", "#{pane_id}", missing_ok=True).split()


def our_processes(world):
    return [line for line in world.command_lines("pane") if "tmux" not in line]


@pytest.mark.slow
def test_only_our_panes_are_closed(world):
    one, two = world.repo("one"), world.repo("two")
    world.configure(world.project(one), world.project(two))
    world.cli("pause", "one")
    world.cli("pause", "two")
    world.cli("start")
    new = ["-d", "-P", "-F", "#{pane_id}"]
    theirs = [world.tmux("new-window", *new, "-t", "=autoresearch:", "-n", "mine").strip()]
    for name in ("overview", "one", "two"):
        theirs.append(world.tmux("split-window", *new, "-t", world.window(name)).strip())

    def wait_for_ours(number):
        wait_for(lambda: len(our_processes(world)) == number and len(panes(world)) == number + len(theirs))
        assert set(theirs) <= set(panes(world))

    world.configure(world.project(one))
    wait_for_ours(3)
    world.daemons()[0].kill()
    wait_for(lambda: not world.processes("daemon"))
    world.cli("start")
    wait_for_ours(3)
    assert world.window_names()[0] == "overview"

    world.cli("stop")
    wait_for_ours(0)
    for pane in theirs:  # They close as usual, and the session with them.
        world.tmux("send-keys", "-t", pane, "exit", "Enter")
    wait_for(lambda: not world.windows())


def test_tmux_3_2(world):
    world.stand_in("tmux", OLD_TMUX.format(real=shutil.which("tmux")))
    world.app(stop={"experiments": 1})
    world.cli("start")
    wait_for(world.rows)
    assert (world.window_names(), len(panes(world))) == (["overview", "app"], 3)


def test_a_window_that_could_not_be_finished_is_not_left_behind(world):
    refuses = f'case "$*" in *split-window*) echo >> "$SHARED/refused"; exit 1;; esac; exec {shutil.which("tmux")} "$@"'
    world.stand_in("tmux", refuses)
    world.app()
    world.cli("start", code=1)
    wait_for(lambda: len((world.shared / "refused").read_text()) >= 2)
    assert len(panes(world)) <= 1
