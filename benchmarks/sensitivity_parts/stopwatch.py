"""Times subjects one at a time, with none of the product's code. Sizes and truths rest on this."""

import os
import subprocess
import time
from contextlib import closing

from harness.world import World


def time_in_turn(subjects, runs):
    """Return `runs` times for each subject, in seconds. The subjects take turns, after one warm-up each."""
    with closing(World()) as world:
        folders = [world.home / f"side-{index}" for index in range(len(subjects))]
        for subject, folder in zip(subjects, folders, strict=True):
            subject.install(folder, world.env)
            time_once(subject.command, folder, world.env)

        times = [[] for _ in subjects]
        order = list(range(len(subjects)))
        for _ in range(runs):
            for index in order:
                times[index].append(time_once(subjects[index].command, folders[index], world.env))
            order.reverse()
    return times


def time_once(command, folder, env):
    """Return the lesser of wall time and CPU time, for a command that never waits.

    Other processes add to its wall time, and its own helper threads add to its CPU time. The lesser is nearer to the
    wall time on an idle machine.
    """
    started = time.perf_counter()
    child = subprocess.Popen(command, shell=True, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return min(wall, usage.ru_utime + usage.ru_stime)
