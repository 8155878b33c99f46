"""Running and ending commands with no /proc, no pinning, no adopted orphans, and no sight of environments."""

import os
import sys

import psutil
import pytest
from harness.world import is_gone, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt"

# It starts a child in a session of its own, with an empty environment, and notes the child's pid.
DETACHES = """python -S -c '
import os, subprocess
child = subprocess.Popen(["/bin/sleep", "120"], env={{}}, start_new_session=True, close_fds={closes})
with open(os.environ["SHARED"] + "/new", "w") as file:
    file.write(str(child.pid))
os.rename(file.name, os.environ["SHARED"] + "/stray")
{then}'"""


@pytest.fixture
def stray(world, mac):
    """Gives a function that waits for the detached child. No other clean-up could find that."""
    seen = []

    def find():
        wait_for((world.shared / "stray").exists, "the child to start")
        seen.append(psutil.Process(int((world.shared / "stray").read_text())))
        return seen[-1]

    world.configure(world.project(world.repo()), sandbox=False)
    yield find
    for process in seen:
        if not is_gone(process):
            process.kill()


def test_an_orphan_ends_with_its_command(world, stray):
    world.plan(f"{DETACHES.format(closes=False, then='')}; {until_released()}")
    run = world.spawn("run", "app", "-n", 1)
    orphan = stray()
    world.wait_at()
    world.release()
    run.communicate()
    assert is_gone(orphan)


def test_a_detached_child_with_no_mark_ends_when_the_worker_is_killed(world, stray):
    world.plan(DETACHES.format(closes=True, then="child.wait()"))
    run = world.spawn("run", "app")
    child = stray()
    run.kill()
    wait_for(lambda: is_gone(child), "the child to end", seconds=20)


@pytest.mark.slow
def test_recovery_finds_what_a_killed_warden_left(world, stray):
    world.plan(DETACHES.format(closes=True, then="child.wait()"))
    run = world.spawn("run", "app")
    child = stray()
    (forker,) = psutil.Process(run.pid).children()
    (warden,) = forker.children()
    warden.suspend()
    run.kill()
    warden.kill()
    run.wait()
    (mark,) = world.state.glob("locks/mark-*")
    with mark.open() as file:  # As a backup would. That must not be taken for a command of ours.
        reader = psutil.Popen([sys.executable, "-c", "import time; time.sleep(120)"], stdin=file, env=world.env)
    world.run("true")
    assert is_gone(child)
    assert not is_gone(reader)


def test_a_request_that_never_arrived_is_sent_again(world, mac):
    """A worker keeps its descriptors open until the receipt, or it would have none to send."""
    world.configure(world.project(world.repo()), sandbox=False)
    world.plan(f"{WIN}; {until_released()}")
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    worker = psutil.Process(run.pid)
    (forker,) = worker.children()
    forker.suspend()
    sockets_of_one_command = len(worker.net_connections("unix"))
    world.release()
    wait_for(lambda: len(worker.net_connections("unix")) > sockets_of_one_command, "a channel's two ends", seconds=20)
    forker.kill()
    run.communicate()
    assert verdicts(world.rows()) == [("keep", "improved")]


@pytest.mark.slow
def test_wall_time_is_measured_by_taking_turns(world, mac):
    work = "import os, signal\nsignal.signal(signal.SIGCONT, lambda *_: open(os.environ['SHARED'] + '/turn', 'w'))\n"
    work += "for _ in range(300):\n    sorted(map(str, range(1500)))\n"
    metric = {"command": "python -S bench.py", "pairing": "together"}
    world.app({"work.py": work, "bench.py": "import work\n"}, metric=metric, benchmarks=None)
    (row,) = world.run("sed s/300\\)/60\\)/ work.py > new && mv new work.py")
    assert row["status"] == "keep"  # On a busy machine, its last pairs are run in turn.
    assert (world.shared / "turn").exists()


@pytest.mark.slow
def test_panes_get_the_daemons_environment_and_no_file_holds_it(world, mac):
    world.tmux("new-session", "-d", "-s", "mine", "cat")  # The server is older than the variables.
    world.configure(world.project(world.repo()), sandbox=False)
    world.plan(f'echo "$MY_KEY ${{#LONG}}" > "$SHARED/seen"; {until_released()}')
    world.cli("start", env=world.env | {"MY_KEY": "a-secret-value", "LONG": "x" * 100_000})
    world.wait_at()
    assert (world.shared / "seen").read_text() == "a-secret-value 100000\n"
    assert not [file for file in world.home.rglob("*") if file.is_file() and b"a-secret-value" in file.read_bytes()]
    wait_for(lambda: not any(file.is_fifo() for file in world.state.rglob("*")), "the pipes to go")

    left_over = world.state / "live/environment-1-2"  # Of a pane that was closed while it asked.
    os.mkfifo(left_over)
    world.cli("stop")
    assert not left_over.exists()
