"""What sandbox-exec is told to allow."""

from pathlib import Path

import pytest
from harness import needs
from harness.world import SAMPLE, verdicts

pytestmark = needs.bubblewrap  # On a Mac this asks for sandbox-exec.

WIN = "echo 90 > value.txt"
BINDS_A_SOCKET = """python -S -c '
import os, socket
socket.socket(socket.AF_UNIX).bind(os.environ["TMPDIR"] + f"/{os.getpid():060}")' || exit 1
"""


def tries(who, places, action):
    """Shell that lists the places where `action` succeeds on $p."""
    lines = "".join(f'p="{path}"; if ({action}) 2>/dev/null; then echo {name}; fi\n' for name, path in places.items())
    return f'{{\n{lines}}} > "$SHARED/{who}"\n'


def found(world, who):
    return set((world.shared / who).read_text().split())


@pytest.mark.slow
def test_commands_and_agents_write_only_where_they_should(world, mac):
    places = {
        "worktree": "mine.out",
        "temp": "$TMPDIR/x",
        "mktemp": "$(python -c 'import os; print(os.confstr(65537))')/ard-test",
        "cache": "$XDG_CACHE_HOME/x",
        "writable": "$SHARED/x",
        "home": "$HOME/x",
        "tmp": "$TMUX_TMPDIR/x",
        "git": "$HOME/app/.git/x",
        "neighbours": "../x",
        "linked": "deps/x",
    }
    writes = 'echo x > "$p" && rm "$p"'
    check = BINDS_A_SOCKET + 'echo "$TMPDIR" > "$SHARED/temp"\n' + tries("check", places, writes)
    repo = world.app({"check.sh": check}, link="deps")
    repo.write({"deps/lib": "1"})
    assert verdicts(world.run(f"{WIN}\n{tries('agent', places, writes)}")) == [("keep", "improved")]
    assert found(world, "agent") == found(world, "check") == {"worktree", "temp", "mktemp", "cache", "writable"}
    assert not Path((world.shared / "temp").read_text().strip()).parent.is_symlink()
    assert world.json("status")["sandbox"] is True


@pytest.mark.slow
def test_logins_and_our_own_files_are_hidden_around_a_project_with_an_awkward_name(world, mac):
    logins = {"claude": ".claude/.credentials.json", "keychain": "Library/Keychains/login.keychain-db"}
    for login in logins.values():
        (world.home / login).parent.mkdir(parents=True, exist_ok=True)
        (world.home / login).write_text("login")
    places = {name: f"$HOME/{path}" for name, path in logins.items()}
    places |= {"config": world.config_file, "log": world.state / "log.jsonl", "gitconfig": "$HOME/.gitconfig"}
    reads = 'grep -q . "$p"'
    check = "git log -1 || exit 1\n" + tries("check", places, reads)  # Its repository lies in a hidden folder.
    repo = world.repo('.claude/a "b") (c=\\d', SAMPLE | {"check.sh": check})
    world.configure(world.project(repo, name="app", writable=[str(world.root)]))
    assert verdicts(world.run(f"{WIN}\n{tries('agent', places, reads)}")) == [("keep", "improved")]
    assert found(world, "check") == {"gitconfig"}
    assert found(world, "agent") == {"claude", "keychain", "gitconfig"}


def test_a_refused_write_is_told_of_writable(world, mac):
    world.app({"check.sh": "echo 'touch: results: Operation not permitted'; exit 1"})
    assert "`writable`" in world.cli("run", "app", code=1).stderr


def test_a_sandbox_that_does_not_work_is_named(world, mac):
    world.stand_in("sandbox-exec", "echo 'sandbox_apply: Operation not permitted' >&2; exit 71")
    repo = world.app()
    assert "sandbox-exec does not work here (sandbox_apply" in world.cli("status").stdout
    world.configure(world.project(repo), sandbox=True)
    assert "start from a plain terminal" in world.cli("run", "app", code=1).stderr
