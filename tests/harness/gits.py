"""Stepping in between two of the product's git commands."""

import shutil

KILL = "kill -9 $PPID"

# Only one call can make the folder, so only the first is intercepted.
_GIT = """\
real={real}
case "$*" in {call}) ;; *) exec $real "$@" ;; esac
mkdir "$SHARED/intercepted" 2>/dev/null || exec $real "$@"
{before}
$real "$@"; code=$?
{after}
exit $code"""


def intercept(world, call, before="", after=""):
    """Put a git on PATH that runs shell around the first call whose arguments match the pattern `call`.

    The test fails if that shell never runs, for then it has not staged the race or the crash that it claims to.
    """
    world.stand_in("git", _GIT.format(real=shutil.which("git"), call=call, before=before, after=after))
    if before or after:
        world.must_exist[world.shared / "intercepted"] = f"no git command matched {call}"
