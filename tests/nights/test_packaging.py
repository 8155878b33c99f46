"""The package as users get it: built, installed outside the checkout from a package index, and run from there."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from harness.world import Repo, World, verdicts, wait_for

from autoresearchd.config import json_schema

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
BUNDLED = ("config/", "skills/", "systemd/")
INSTALLERS = {
    "uv": [TOOLS / "uv", "tool", "install", "--python", sys.executable],
    "pipx": [TOOLS / "pipx", "install", "--backend=pip", "--pip-args=--no-compile", "--python", sys.executable],
}
# How this machine reaches packages. Only the installers get these.
INDEX_SETTINGS = re.compile(
    r"(PIP|UV)_.*(INDEX|CERT|LINKS|TLS|TIMEOUT|CONFIG_FILE).*|SSL_CERT_.*|REQUESTS_CA_BUNDLE|(?i:\w+_proxy)"
)


def sh(command, env, cwd, input=""):
    done = subprocess.run(list(map(str, command)), env=env, cwd=cwd, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Release:
    """The working tree as a git repository, its sdist, and the wheel that is built from that sdist."""

    def __init__(self, world):
        settings = {name: value for name, value in os.environ.items() if INDEX_SETTINGS.fullmatch(name)}
        shared = {"XDG_CACHE_HOME": str(world.root / "cache"), "PIPX_SHARED_LIBS": str(world.root / "pip")}
        self.settings = settings | shared | {"UV_PYTHON_DOWNLOADS": "never"}
        source = Repo(world, world.home / "source")
        shutil.copytree(ROOT, source.path, ignore=shutil.ignore_patterns(".git", ".venv", "node_modules"))
        source.git("init", "-q")
        source.git("add", ".")
        source.git("commit", "-q", "-m", "release")
        self.tracked, self.url = set(source.git("ls-files").splitlines()), f"git+{source.path.as_uri()}"
        sh([TOOLS / "uv", "build", "--python", sys.executable], world.env | self.settings, source.path)
        [self.sdist], [self.wheel] = source.path.glob("dist/*.tar.gz"), source.path.glob("dist/*.whl")

    def files(self, *prefixes):
        return {name for name in self.tracked if name.startswith(prefixes)}

    def install(self, world, installer, requirement):
        """Returns a function that runs the installed program. The checkout's own leaves the world's PATH."""
        path = [each for each in world.env["PATH"].split(os.pathsep) if each != str(TOOLS)]
        world.env["PATH"] = os.pathsep.join([str(world.home / ".local/bin"), *path])
        sh([*INSTALLERS[installer], requirement], world.env | self.settings, world.home)
        return lambda *arguments: sh([world.home / ".local/bin/autoresearchd", *arguments], world.env, world.home)


@pytest.fixture(scope="module")
def release():
    world = World()
    try:
        yield Release(world)
    finally:
        world.close()


def test_the_sdist_and_the_wheel_hold_what_is_needed_and_no_more(release):
    with tarfile.open(release.sdist) as sdist:
        in_sdist = {name.split("/", 1)[1] for name in sdist.getnames()}
    with zipfile.ZipFile(release.wheel) as wheel:
        in_wheel = {name for name in wheel.namelist() if ".dist-info/" not in name}
    code, bundled = release.files("autoresearchd/"), release.files(*BUNDLED)
    assert in_sdist == code | bundled | {"pyproject.toml", "README.md", "PKG-INFO", ".gitignore"}
    assert in_wheel == code | {f"autoresearchd/bundled/{name}" for name in bundled}


@pytest.mark.parametrize("source", ["wheel", "url"])
@pytest.mark.parametrize("installer", INSTALLERS)
def test_each_way_to_install_gives_a_program_that_its_hook_starts(world, release, installer, source):
    cli = release.install(world, installer, getattr(release, source))
    assert version("autoresearchd") in cli("--version")
    assert cli("config", "--schema") == json_schema.text()

    repo = world.repo()
    world.configure()
    cli("init", repo.path, "--yes", "--metric=score", "--metric-command=sh bench.sh", "--direction=lower")
    cli("install", "--no-systemd")
    assert (world.claude_dir / "skills/autoresearch/SKILL.md").is_file()
    [group] = json.loads((world.claude_dir / "settings.json").read_text())["hooks"]["SessionStart"]
    hook = group["hooks"][0]["command"]
    assert hook.startswith(str(world.home))

    world.plan("echo 50 > value.txt")
    sh(["sh", "-c", hook], world.env, world.home, input="{}")
    assert verdicts(wait_for(world.rows, "an experiment"))[0] == ("keep", "improved")
    cli("stop")
    assert repo.git("show", "main:value.txt").strip() == "50"
    assert "app" in cli("status")
    assert json.loads(cli("status", "--json"))["projects"][0]["kept"] == 1
    assert "score" in cli("report")
    cli("report", "--no-measure", "--html", "report.html")
    assert "score" in (world.home / "report.html").read_text()
    cli("uninstall", "--no-systemd")
    assert "autoresearchd" not in (world.claude_dir / "settings.json").read_text()


def test_the_demo_and_the_mcp_extra_run_from_the_wheel(world, release):
    cli = release.install(world, "uv", f"{release.wheel}[mcp]")
    demo = cli("demo")
    assert "experiment: count all words in one pass" in demo
    assert "it does not behave as the old code did" in demo

    world.app()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["autoresearchd", "mcp"], env=world.env, cwd=world.home, **pipes) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert "tools" in json.loads(server.stdout.readline())["result"]["capabilities"]
