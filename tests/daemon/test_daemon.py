"""The daemon and its tmux session."""

import os
import pty
import termios
import threading
from contextlib import suppress

import psutil
import pytest
from harness.world import SAMPLE, Repo, is_gone, says, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt"
ONCE = {"experiments": 1}


@pytest.fixture
def attach(world):
    """Run `autoresearchd attach` on a terminal of some size. Returns what it has shown so far."""

    def attach(columns=100, lines=30):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (lines, columns))
        world.spawn("attach", stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
        os.close(theirs)
        shown = bytearray()

        def read():
            with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux's sign of the other end closing.
                while chunk := terminal.read(4096):
                    shown.extend(chunk)

        threading.Thread(target=read, daemon=True).start()
        wait_for(lambda: world.tmux("list-clients"))
        return shown

    return attach


@pytest.mark.slow
def test_it_is_never_started_twice_and_stop_sets_the_off_switch(world):
    world.app(stop=ONCE)
    starts = [world.spawn("start") for _ in range(4)]
    assert sorted(start.communicate()[0].split("\n")[0] for start in starts) == ["Already running."] * 3 + ["Started."]
    (daemon,) = world.daemons()
    assert world.json("status")["daemon"]["pid"] == daemon.pid
    assert world.tmux("list-sessions", "-F", "#{session_name}") == "autoresearch\n"
    assert "already running" in world.cli("daemon", code=1).stderr

    world.cli("stop")
    assert is_gone(daemon)
    foreground = world.spawn("daemon")
    wait_for(lambda: world.json("status")["daemon"]["running"])
    assert "off switch" in world.json("status")["gate"]["reasons"][0]
    assert not world.windows()
    world.cli("start")
    assert world.window_names() == ["overview", "app"]
    world.cli("stop")
    assert foreground.wait() == 0


def test_no_session_is_built_until_the_gate_opens(world):
    repo = world.app()
    world.run(says(cost_usd=9))
    assert "budget: $1.00 left" in world.cli("start").stdout
    assert (world.windows(), world.status()["state"]) == ({}, "waiting")
    world.configure(world.project(repo, stop={"experiments": 2}), budget={"daily_usd": 20})
    wait_for(lambda: len(world.rows()) == 2)


@pytest.mark.slow
def test_bad_projects_are_blocked_and_the_others_run(world):
    good, failing = world.repo(), world.repo("failing", SAMPLE | {"broken": ""})
    (world.home / "plain").mkdir()
    others = [Repo(world, world.home / "missing"), Repo(world, world.home / "plain"), failing]
    world.configure(*(world.project(repo, stop=ONCE) for repo in [*others, good]))
    world.always(WIN)
    world.cli("start")
    wait_for(lambda: world.window_names() == ["overview", "missing !", "plain !", "failing !", "app"])
    wait_for(lambda: [project["state"] for project in world.json("status")["projects"]] == ["blocked"] * 3 + ["done"])
    world.wait_on_screen(world.windows()["failing !"], "it is broken", "The baseline fails", "commit a fix")
    assert len(world.rows("block")) == 3

    failing.git("rm", "-q", "broken")
    failing.git("commit", "-qm", "mend")
    wait_for(lambda: failing.subjects()[0].startswith("experiment") and "failing" in world.window_names())


@pytest.mark.slow
def test_windows_follow_the_config_and_a_broken_one_changes_nothing(world):
    one, two = world.repo("one"), world.repo("two")
    world.configure(world.project(one))
    world.always(until_released())
    world.cli("start")
    world.wait_at()
    world.config_file.write_text(world.config_file.read_text() + "pol_seconds: 3\n")
    error = wait_for(lambda: world.json("status")["config_error"])
    assert "poll_seconds" in error
    world.wait_on_screen("=autoresearch:0.1", "unknown key")
    assert (world.status("one")["state"], world.window_names()) == ("editing", ["overview", "one"])

    world.configure(world.project(two))
    wait_for(lambda: world.window_names() == ["overview", "two"])
    wait_for(lambda: verdicts(world.rows(project="one")) == [("error", "interrupted")] and not one.leftovers())
    assert world.json("status")["config_error"] is None


@pytest.mark.slow
def test_whatever_is_killed_is_rebuilt_and_no_agent_lives_on(world):
    world.app()
    world.always("exec sleep 600")
    world.cli("start")

    def kill_worker():
        world.processes("pane", "worker")[0].kill()

    def kill_window():
        world.tmux("kill-window", "-t", world.window())

    def kill_tmux():
        psutil.Process(int(world.tmux("display", "-p", "#{pid}"))).kill()

    def kill_daemon_and_start_it():
        world.daemons()[0].kill()
        wait_for(lambda: not world.processes("daemon"))
        world.cli("start")

    for number, kill in enumerate([kill_worker, kill_window, kill_tmux, kill_daemon_and_start_it], start=1):
        (agent,) = wait_for(lambda: world.processes("sleep", "600"))
        kill()
        wait_for(lambda: is_gone(agent) and len(world.rows("start")) == number + 1)  # noqa: B023
        assert world.window_names() == ["overview", "app"]
    assert verdicts(world.rows()) == [("error", "interrupted")] * 4

    world.wait_on_screen("=autoresearch:0.1", "Budget used")
    world.tmux("kill-pane", "-t", "=autoresearch:0.1")
    world.wait_on_screen("=autoresearch:0.1", "Budget used", "$8.00")
    wait_for(lambda: world.window_names() == ["overview", "app"])


@pytest.mark.slow
def test_a_worker_that_keeps_dying_is_restarted_ever_more_slowly(world):
    world.app()
    world.cli("pause", "app")
    world.cli("start")
    births = []
    for _ in range(3):
        (worker,) = wait_for(lambda: world.processes("pane", "worker"))
        births.append(worker.create_time())
        worker.kill()
        wait_for(lambda: is_gone(worker))  # noqa: B023
    assert births[2] - births[1] > 1.9


@pytest.mark.slow
def test_the_users_own_tmux_is_respected(world, attach):
    (world.home / ".tmux.conf").write_text("set -g base-index 1\n")
    world.tmux("new-session", "-d", "-s", "autoresearch2", "-n", "two\nlines", "sleep 600")
    world.tmux("new-session", "-d", "-s", "autoresearch", "sleep 600")
    world.app(stop=ONCE)
    world.always('echo "$LATER$MALLOC_MMAP_THRESHOLD_$PYTHONNODEBUGRANGES" > "$SHARED/later"')
    world.env |= {"LATER": "set after the server started", "LC_ALL": "C"}
    assert "Rename it" in world.cli("start", code=1).stderr
    world.tmux("rename-session", "-t", "=autoresearch", "mine")

    wait_for(lambda: world.rows())
    assert (world.shared / "later").read_text() == "set after the server started\n"
    assert world.window_names() == ["overview", "app"]
    assert world.tmux("list-windows", "-t", "=autoresearch", "-F", "#I") == "0\n1\n"
    attach(columns=80, lines=24)
    wait_for(lambda: world.tmux("list-panes", "-t", "=autoresearch:0", "-F", "#{pane_width}").split() == ["55", "24"])
    world.cli("stop")
    assert world.tmux("list-sessions", "-F", "#{session_name}").split() == ["autoresearch2", "mine"]


@pytest.mark.slow
def test_text_stays_text(world, attach):
    name = "#(cd;touch pwned) [red]%H $(touch pwned).x:y;"
    description = "[bold]x[/nope] \x1b]2;title\x07\x1b[2J#(touch pwned) :smile:"
    world.configure(world.project(world.repo(), name=name, stuck={"after": 1}))
    world.always(f"{until_released()}; echo x > '#(cd;touch pwned)'\n{says(description=description)}")
    world.cli("start")
    shown = attach(columns=200)
    world.release()
    wait_for(lambda: world.window_names() == ["overview", name + " ?"], lambda: world.windows())
    wait_for(lambda: f"{name} is stuck".encode() in shown)
    world.wait_on_screen("=autoresearch:0.0", "[bold]x[/nope] #(touch pwned) :smile:")
    assert "[bold]x[/nope]" in world.cli("log").stdout
    assert "title" not in world.tmux("list-panes", "-s", "-F", "#{pane_title}")
    assert not (world.home / "pwned").exists()


@pytest.mark.slow
def test_a_stuck_project_asks_in_its_pane_and_one_key_answers(world, attach):
    world.app({"src/a.txt": "a"})
    world.plan(f"{until_released()}; echo 101 > value.txt")
    world.always("echo $((100 + N)) > value.txt")
    world.cli("start")
    shown, pane = attach(), world.window()
    world.tmux("send-keys", "-t", pane, "s", "C-c")  # Too early to be an answer.
    world.release()
    world.wait_on_screen(pane, "all changing value.txt", "[m] more time", "[n] narrow", "[s] skip", "[c] continue")
    wait_for(lambda: b"app is stuck" in shown and "app ?" in world.windows())

    world.cli("stop")
    world.cli("start")
    pane = wait_for(lambda: world.windows().get("app ?"))
    world.wait_on_screen(pane, "[m] more time")
    assert (len(world.rows()), world.rows("answer")) == (3, [])
    world.tmux("send-keys", "-t", pane, "m")
    wait_for(lambda: len(world.rows()) == 6 and world.status()["state"] == "stuck")
    assert "You have 20 minutes" in world.saved(4, "prompt.md")

    world.tmux("send-keys", "-t", pane, "n", "srx", "BSpace", "c", "Enter")
    wait_for(lambda: len(world.rows()) == 9 and world.status()["state"] == "stuck")
    assert world.rows()[-1]["reason"] == "out_of_scope"
    world.tmux("send-keys", "-t", pane, "s")
    wait_for(lambda: world.status()["state"] == "paused" and "app" in world.window_names())


@pytest.mark.slow
def test_pause_and_resume_reach_a_running_worker(world):
    world.app(stop={"experiments": 2})
    world.plan(until_released())
    world.cli("start")
    world.wait_at()
    world.wait_on_screen(world.window(), "editing", "autoresearchd pause")
    assert "after the running experiment" in world.cli("pause", "app").stdout
    world.release()
    world.wait_on_screen(world.window(), "paused by you")
    assert len(world.rows("start")) == 1
    follower = world.spawn("log", "--follow")
    assert "#1" in follower.stdout.readline()
    world.cli("resume", "app")
    assert "#2" in follower.stdout.readline()


@pytest.mark.slow
def test_a_failing_agent_is_backed_off_from_and_then_blocks_the_project(world):
    world.configure(world.project(world.repo()), poll_seconds=1, notify=f"cat >> {world.shared}/events")
    world.always("echo 'no such model: x' >&2; exit 7")
    world.cli("start")
    world.wait_on_screen(world.window(), "trying again at")
    wait_for(lambda: world.status()["state"] == "blocked" and (world.shared / "events").exists())
    assert verdicts(world.rows()) == [("error", "agent_error")] * 3
    assert "no such model: x" in world.status()["detail"]


def test_the_daemon_ends_if_its_state_folder_is_deleted(world):
    world.app()
    world.cli("pause", "app")
    world.cli("start")
    world.wait_on_screen(world.window(), "paused")
    world.state.rename(world.root / "deleted")
    wait_for(lambda: not world.processes())
