"""A load that comes and goes: from no hungry processes up to two for each core."""

import os
import random
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil

_HOG = Path(__file__).with_name("hog.py")
_SECONDS_BETWEEN_CHANGES = (0.2, 3.0)
_MOST_HOGS = 2 * psutil.cpu_count()


@contextmanager
def changing_load(seed):
    over = threading.Event()
    thread = threading.Thread(target=_vary, args=(random.Random(seed), over))
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _vary(chance, over):
    hogs = []
    try:
        while not over.is_set():
            wanted = chance.randint(0, _MOST_HOGS)
            while len(hogs) > wanted:
                _end(hogs.pop(0))
            while len(hogs) < wanted:
                hogs.append(_start(chance.choice(["cpu", "memory"])))
            over.wait(chance.uniform(*_SECONDS_BETWEEN_CHANGES))
    finally:
        for hog in hogs:
            _end(hog)


def _start(kind):
    command = [sys.executable, "-I", "-S", str(_HOG), kind, str(os.getpid())]
    # Linux may share a core out by session first. In one session, all hogs together would weigh as one.
    return subprocess.Popen(command, env={}, start_new_session=True)


def _end(hog):
    hog.kill()
    hog.wait()
