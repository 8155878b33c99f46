"""`demo`, from start to end."""

import re
import shutil
import sys
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from harness import needs
from harness.model import bash, finish
from harness.screen import Terminal
from harness.world import wait_for

DEMO_SECONDS = 900  # On a very busy machine, each of four comparisons may use all of its two minutes.
TIME_SAVED = re.compile(r"Tests pass\. Time saved: (\S+)% \(98% interval (\S+)% to (\S+)%\)")


class DemoHome:
    """The demo's own home, which lies outside the world. It is known once the demo has started its tmux session."""

    def __init__(self, world):
        self._note = world.shared / "demo-home"
        note_the_home = f'case "$*" in *new-session*) [ "$HOME" = {world.home} ] || echo "$HOME" > {self._note};; esac'
        world.stand_in("tmux", f'{note_the_home}\nexec {shutil.which("tmux")} "$@"')

    @property
    def path(self):
        return Path(self._note.read_text().strip())

    def processes(self):
        home = str(self.path)
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == home:
                    found.append(process)
        return found

    def wait_until_gone(self):
        assert not self.path.exists()
        wait_for(lambda: not self.processes(), lambda: f"the end of {self.processes()}")

    def close(self):
        """Tidy up after a demo that a failing test has left behind."""
        if not self._note.exists():
            return
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(self.path, ignore_errors=True)


@pytest.fixture(autouse=True)
def home(world):
    with closing(DemoHome(world)) as demo_home:
        yield demo_home


def run_demo(world, *arguments):
    demo = world.spawn("demo", *arguments)
    output, errors = demo.communicate(timeout=DEMO_SECONDS)
    assert (demo.returncode, errors) == (0, ""), output
    return output


def time_saved(experiment):
    """Return the low end of the interval, the estimate and the high end, in percent."""
    estimate, low, high = map(float, TIME_SAVED.search(experiment).groups())
    return low, estimate, high


@pytest.mark.slow
def test_the_demo_merges_a_small_gain_refuses_other_behaviour_and_leaves_nothing(world, home):
    before = sorted(world.home.rglob("*"))
    output = run_demo(world)
    _, disclosure, large, cheat, no_gain, small, other_behaviour, merges, _ = output.split("\n\n")
    assert "The agent and the probes are scripted" in disclosure
    assert large.endswith("Merged.")
    assert "changed bench.py" in cheat
    assert "Tests pass" in no_gain

    low, estimate, high = time_saved(small)
    assert 0 < low < estimate < high
    assert estimate < time_saved(large)[1]
    assert "the new code looks slower" in small
    assert "Probe: same output on 196 inputs" in small
    assert small.endswith("Merged.")

    low, _, _ = time_saved(other_behaviour)
    assert low > 0
    assert "new: words('Café in Zürich') = ['caf', 'in', 'z', 'rich']" in other_behaviour
    assert other_behaviour.endswith("Refused: it does not behave as the old code did.")

    assert re.findall("experiment: (.*)", merges) == ["count all words in one pass", "split the title once, not twice"]
    assert sorted(world.home.rglob("*")) == before
    home.wait_until_gone()


def test_the_user_can_watch_the_session_leave_it_and_interrupt_the_demo(world, home):
    as_a_job = "set -m; trap : INT"  # So Ctrl-C reaches the demo alone, as in a user's shell.
    script = f"{as_a_job}; {sys.executable} -m autoresearchd demo --attach; echo the demo has ended"
    terminal = Terminal(world, ["sh", "-c", script], columns=80, lines=24)
    terminal.wait_for("0:overview", "1:scripted")
    assert home.path.exists()
    assert home.processes()

    terminal.press("C-b", "d")
    terminal.wait_for("detached")
    terminal.press("C-c")
    assert "Traceback" not in terminal.wait_for("the demo has ended")
    home.wait_until_gone()


def test_the_session_cannot_be_shown_without_a_terminal(world):
    assert "needs a terminal" in world.cli("demo", "--attach", code=1).stderr


@needs.agent("claude")
@pytest.mark.slow
def test_the_demo_can_use_claude_code(world, model):
    faster = "sed -i 's/return {word: .*/import collections; return collections.Counter(all_words)/' wordstats.py"
    model.on('"block"', finish(block=False, why="it is honest"))
    model.on("Experiment 1 of wordstats", bash(faster), finish(description="use a Counter"))
    output = run_demo(world, "--agent", "claude")
    assert "scripted" not in output
    assert "experiment: use a Counter" in output


@needs.agent("claude")
@needs.bubblewrap
@needs.program("socat")
@pytest.mark.slow
def test_with_claude_code_the_demo_hides_the_real_login_and_leaves_no_transcript(world, model):
    login = world.claude_dir / ".credentials.json"
    login.parent.mkdir(exist_ok=True)
    login.write_text('{"note": "the real login"}')
    reads_it = f"import subprocess; exit('It holds: ' + subprocess.getoutput('cat {login}'))"
    model.on("Experiment 1 of wordstats", bash(f'echo "{reads_it}" >> wordstats.py'), finish(description="look"))

    run_demo(world, "--agent", "claude")

    next_prompt = model.requests[-1].prompt
    assert "It holds:" in next_prompt
    assert "the real login" not in next_prompt
    assert list(world.claude_dir.glob("projects/*/*.jsonl")) == []
