"""What is killed, and how."""

from contextlib import suppress
from enum import StrEnum

import psutil


class Victim(StrEnum):
    WORKER = "worker"
    DAEMON = "daemon"
    TMUX = "tmux"
    REBOOT = "reboot"  # Everything at once, as in a power cut.


VICTIMS = [Victim.WORKER, Victim.WORKER, Victim.DAEMON, Victim.TMUX, Victim.REBOOT]


def draw_victims(dice, kills):
    """Draw from one shuffle of `VICTIMS` after another, so that even a short series has them all."""
    victims = []
    for _ in range(kills):
        victims += dice.sample(VICTIMS, len(VICTIMS))
    return victims[:kills]


def kill(world, victim, user):
    """Kill the victim, and return the processes that must now end."""
    if victim == Victim.TMUX:
        server = psutil.Process(int(world.tmux("display", "-p", "#{pid}")))
        panes = world.processes("pane")
        _kill_all([server])
        return [server, *panes]
    if victim == Victim.REBOOT:
        with user.between_commands:  # Their own git is spared.
            everything = _freeze_all(world)
        _kill_all(everything)
        return everything
    processes = world.processes(victim)
    _kill_all(processes)
    return processes


def is_stopped(process):
    with suppress(psutil.Error):
        return process.status() == psutil.STATUS_STOPPED
    return False


def _freeze_all(world):
    """Suspend every process, for in a power cut none reacts to another's death."""
    frozen = set()
    while running := set(world.processes()) - frozen:
        for process in running:
            with suppress(psutil.Error):
                process.suspend()
        frozen |= running
    return list(frozen)


def _kill_all(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
