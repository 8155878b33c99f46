"""What commands and `command` agents can reach, and that none outlives its experiment."""

import shutil

import psutil
import pytest
from harness import needs
from harness.model import DUMMY_KEY
from harness.world import SAMPLE, is_gone, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt"
# Each ignores SIGTERM and holds our pipes. The second has left the session and has an environment that tells nothing.
STRAYS = "trap '' TERM INT HUP; sleep 601 & (setsid env -i TMUX_TMPDIR=$TMUX_TMPDIR sleep 602 &)"


def probe(who, places, action):
    """Shell that lists the places where `action` succeeds on $p."""
    tries = "".join(f'p="{path}"; if ({action}) 2>/dev/null; then echo {name}; fi\n' for name, path in places.items())
    return f'{{\n{tries}}} > "$SHARED/{who}"\n'


def found(world, who):
    return set((world.shared / who).read_text().split())


@needs.bubblewrap
def test_commands_and_agents_write_only_where_they_should(world):
    places = {
        "worktree": "mine.out",
        "temp": "$TMPDIR/x",
        "cache": "$XDG_CACHE_HOME/x",
        "writable": "$SHARED/x",
        "home": "$HOME/x",
        "checkout": "$HOME/app/notes.txt",
        "git": "$HOME/app/.git/x",
        "neighbours": "../x",
        "linked": "deps/x",
        "measure-cache": "$XDG_CACHE_HOME/../measure/y",
    }
    is_empty = '[ -z "$(ls -A "$TMPDIR")" ] || exit 1; echo x > /tmp/ard-must-not-reach-the-host\n'
    repo = world.app(
        {"check.sh": is_empty + probe("check", places, 'echo x > "$p"'), ".gitignore": "*.out"}, link="deps"
    )
    repo.write({"deps/lib": "1"})
    assert verdicts(world.run(WIN + "\n" + is_empty + probe("agent", places, 'echo x > "$p"'))) == [
        ("keep", "improved")
    ]
    assert found(world, "agent") == {"worktree", "temp", "cache", "writable"}
    assert found(world, "check") == {"worktree", "temp", "cache", "writable", "measure-cache"}
    assert not (world.root.parent / "ard-must-not-reach-the-host").exists()
    assert world.json("status")["sandbox"] is True


@needs.bubblewrap
def test_logins_keys_and_our_own_files_are_out_of_reach(world):
    places = {
        "claude-login": "$HOME/.claude/.credentials.json",
        "codex-login": "$HOME/.codex/auth.json",
        "config": "$HOME/.claude/autoresearch.yaml",
        "log": "$HOME/.claude/autoresearch/log.jsonl",
        "gitconfig": "$HOME/.gitconfig",
    }
    for login in (".claude/.credentials.json", ".codex/auth.json"):
        (world.home / login).parent.mkdir(exist_ok=True)
        (world.home / login).write_text("login")
    world.env["ANTHROPIC_API_KEY"] = DUMMY_KEY
    reads = 'grep -q . "$p"'
    world.app(
        {"check.sh": probe("check", places, reads) + 'cat /proc/*/environ > "$SHARED/environments"; true'},
        writable=[str(world.root)],
    )
    world.run(f"{WIN}; echo $ANTHROPIC_API_KEY\n" + probe("agent", places, reads))
    assert found(world, "check") == {"gitconfig"}
    assert found(world, "agent") == {"claude-login", "codex-login", "gitconfig"}
    assert DUMMY_KEY not in (world.shared / "environments").read_text()
    assert "[key]" in world.saved(1, "output.txt")


@needs.bubblewrap
def test_a_benchmark_that_needs_another_folder_is_told_of_writable(world):
    world.app({"check.sh": 'touch "$HOME/results"'})
    assert "`writable`" in world.cli("run", "app", code=1).stderr


@pytest.mark.slow
def test_without_bubblewrap_status_says_so_and_a_demanded_sandbox_blocks(world):
    repo = world.app()
    for tool in ("git", "sh", "cat"):
        (world.bin / tool).symlink_to(shutil.which(tool))
    world.env["PATH"] = str(world.bin)
    assert "bubblewrap is not installed" in world.cli("status").stdout
    assert verdicts(world.run(WIN)) == [("keep", "improved")]
    world.configure(world.project(repo), sandbox=True)
    assert "Install bubblewrap" in world.cli("run", "app", code=1).stderr


@pytest.mark.parametrize("sandbox", ["auto", False])
@pytest.mark.slow
def test_no_child_outlives_its_command(world, sandbox):
    repo = world.repo(files=SAMPLE | {"check.sh": ". ./lib.sh", "lib.sh": ""})
    world.configure(world.project(repo, time_limit_minutes=0.05), sandbox=sandbox)
    rows = world.run(f"{WIN}; {STRAYS}", f"cat > lib.sh <<'END'\nread answer; {STRAYS}; sleep 603\nEND")
    assert verdicts(rows) == [("keep", "improved"), ("discard", "timeout")]
    assert world.processes() == []


@pytest.mark.parametrize("sandbox", ["auto", False])
def test_no_child_outlives_a_worker_that_is_killed(world, sandbox):
    world.configure(world.project(world.repo()), sandbox=sandbox)
    world.always(f"{STRAYS}; {until_released()}")
    run = world.spawn("run", "app")
    wait_for(lambda: world.processes("sleep", "602"))
    run.kill()
    wait_for(lambda: not world.processes(), lambda: str(world.processes()))


def test_a_child_is_found_even_if_its_warden_was_killed_with_the_worker(world):
    world.configure(world.project(world.repo()), sandbox=False)
    world.plan(until_released())
    run = world.spawn("run", "app")
    world.wait_at()
    (forker,) = psutil.Process(run.pid).children()
    (warden,) = forker.children()
    (agent,) = warden.children()
    warden.suspend()
    run.kill()
    warden.kill()
    run.wait()
    world.run("true")
    assert is_gone(agent)
    assert world.rows()[0]["reason"] == "interrupted"


@pytest.mark.slow
def test_endless_output_is_bounded_in_memory_and_on_disk(world):
    world.app(
        {
            "bench.sh": "yes a line of some thirty letters | head -c 3000000; echo; "
            + SAMPLE["bench.sh"]
            + "head -c 20000000 /dev/zero"
        },
        time_limit_minutes=0.1,
    )
    world.always(f'{WIN}; touch "$SHARED/at-go"; tr "\\0" x < /dev/zero')
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    sizes = [0]
    wait_for(lambda: run.poll() is not None or sizes.append(psutil.Process(run.pid).memory_info().rss))
    assert verdicts(world.rows()) == [("keep", "improved")]
    assert max(sizes) < 200e6
    assert sum(file.stat().st_size for file in world.state.rglob("*")) < 300_000


@pytest.mark.slow
def test_a_huge_change_is_refused_without_entering_the_repository(world):
    repo = world.app(max_lines=10**6)
    rows = world.run(
        "head -c 20000000 /dev/urandom > blob", "seq 300000 > numbers", "mkdir m; cd m; seq 2500 | xargs touch"
    )
    assert verdicts(rows) == [("discard", "too_large")] * 3
    assert sum(file.stat().st_size for file in (repo.path / ".git").rglob("*")) < 2e6
    assert world.saved(2, "patch").endswith("[the patch is cut off here]\n")
    assert max(map(len, (world.state / "log.jsonl").read_text().splitlines())) < 5000


def test_a_change_that_holds_a_key_is_dropped(world):
    world.env["ANTHROPIC_API_KEY"] = DUMMY_KEY
    world.app()
    assert world.run(f"{WIN}; env | grep API_KEY > debug.txt")[0]["reason"] == "out_of_scope"
    assert "+ANTHROPIC_API_KEY=[key]" in world.saved(1, "patch")
