"""A request to end, while two runs are made together. No command line can aim a signal at every moment of that."""

import subprocess
import sys

import pytest

PRELUDE = """
import itertools, os, signal, sys, threading
from pathlib import Path
from autoresearchd.base import signals
from autoresearchd.process import child, sharing
"""
AT_EVERY_STEP = """
def run(escort):
    escort.join()
    escort.leave(1, 1)

def is_ended_at(step):
    steps = itertools.count()

    def trace(*_):
        if next(steps) == step:
            signal.raise_signal(signal.SIGHUP)
        return trace

    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may run under nohup.
    signals.raise_on_end()
    try:
        sys.settrace(trace)
        sharing.together([run, run], seconds=600)
        sys.settrace(None)
        while any(signal.getitimer(signal.ITIMER_REAL)):  # It came during a finalizer, and is about to be raised again.
            pass
    except signals.Ended:
        return True
    return False

for step in itertools.count():
    was_ended = is_ended_at(step)
    assert threading.active_count() == 1
    if not was_ended:
        break
print(step)
"""
DURING_COMMANDS = """
def run(escort):
    command = ["sh", "-c", f"kill -HUP {os.getpid()}; sleep $0", sys.argv[2]]
    return child.run(command, cwd=Path("/"), env=os.environ, seconds=600, escort=escort).ok

signal.signal(signal.SIGHUP, signal.Handlers[sys.argv[1]])
signals.raise_on_end()
try:
    print(sharing.together([run, run], seconds=600))
except signals.Ended:
    print("ended")
"""


def output_of(world, script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    done = subprocess.run(command, env=world.env, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_at_no_step_does_it_hang_or_leave_a_thread(world):
    steps = int(output_of(world, AT_EVERY_STEP))
    assert steps > 100


@pytest.mark.parametrize(
    ("handler", "seconds", "outcome"), [("SIG_DFL", "600", "ended"), ("SIG_IGN", "0.5", "[True, True]")]
)
def test_it_cuts_the_commands_short_unless_the_signal_is_ignored(world, handler, seconds, outcome):
    assert output_of(world, DURING_COMMANDS, handler, seconds) == outcome
