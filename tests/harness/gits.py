"""Stepping in between two of the product's git commands."""

import shutil

KILL = "kill -9 $PPID"


def intercept(world, call, before="", after=""):
    """Put a git on PATH that runs shell around the first call whose arguments match the pattern `call`."""
    git = world.bin / "git"
    git.write_text(
        f'#!/bin/sh\nreal={shutil.which("git")}\ncase "$*" in {call}) ;; *) exec $real "$@" ;; esac\n'
        f'mkdir "$SHARED/intercepted" 2>/dev/null || exec $real "$@"\n'
        f'{before}\n$real "$@"; code=$?\n{after}\nexit $code\n'
    )
    git.chmod(0o755)
