"""A first night in a TypeScript workspace: real pnpm, tsc, Turbo and Claude Code, and the config that `init` writes."""

import base64
import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from harness import needs
from harness.model import bash, finish, tool
from harness.world import verdicts, wait_for

TOOLS = Path(__file__).parents[1] / "programs" / "node" / "node_modules"
SHOP = Path(__file__).parent / "pnpm"
EXAMPLE = Path(__file__).parents[2] / "config" / "pnpm.yaml"
CORE = "packages/core/src/index.ts"
SLOW = "ids.filter((id, place) => ids.indexOf(id) === place)"
FAST = "{ const seen = new Set<number>(); return ids.filter((id) => !seen.has(id) && !!seen.add(id)); }"

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (TOOLS / ".bin" / "pnpm").exists(), reason="pnpm is not installed: run `make test-slow`"),
]


class Network:
    """On loopback: a registry that has TypeScript, and the stock service, which fails every 20th test that asks it."""

    def __init__(self):
        self.downloads = self.calls = self.failures = self.outage = self._count = 0
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
            archive.add(TOOLS / "typescript", "package")
        self._tarball = packed.getvalue()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def fail_next(self):
        """As if others had used up the good calls."""
        self._count = 19

    def _answer(self, path):
        if path == "/stock":
            self.calls, self._count = self.calls + 1, self._count + 1
            fails = self._count % 20 == 0 or self.outage > 0
            self.failures, self.outage = self.failures + fails, max(self.outage - 1, 0)
            return 503 if fails else 200, b""
        if path.endswith(".tgz"):
            self.downloads += 1
            return 200, self._tarball
        manifest = json.loads((TOOLS / "typescript" / "package.json").read_text())
        version, digest = manifest["version"], base64.b64encode(hashlib.sha512(self._tarball).digest()).decode()
        manifest["dist"] = {"tarball": f"{self.url}{path}/-{path}-{version}.tgz", "integrity": f"sha512-{digest}"}
        listing = {"name": "typescript", "dist-tags": {"latest": version}, "versions": {version: manifest}}
        return 200, json.dumps(listing).encode()

    def _handler(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = answer(self.path)
                self.send_response(status)
                self.send_header("content-length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler


@pytest.fixture
def network():
    network = Network()
    yield network
    network.server.shutdown()
    network.server.server_close()


@pytest.fixture
def shop(world, network):
    """The user's checkout, in which they have installed, built and tested."""
    world.env["PATH"] += os.pathsep + str(TOOLS / ".bin")
    world.env |= {"STOCK_URL": f"{network.url}/stock", "TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1"}
    (world.home / ".npmrc").write_text(f"registry={network.url}/\nupdate-notifier=false\n")
    files = {str(file.relative_to(SHOP)): file.read_text() for file in SHOP.rglob("*") if file.is_file()}
    repo = world.repo("work/shop", files)
    shell(world, repo.path, "pnpm install && git add -A && git commit -qm lock && pnpm run test")
    return repo


def shell(world, folder, command):
    done = subprocess.run(command, shell=True, cwd=folder, env=world.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def edit(old, new):
    return [tool("Read", file_path=CORE), tool("Edit", file_path=CORE, old_string=old, new_string=new)]


def after(action, turn):
    """A turn of the model's, before which something happens."""

    def act(_):
        action()
        return turn

    return act


@needs.agent("claude")
@needs.bubblewrap
def test_a_gain_in_one_package_is_merged_past_caches_and_a_flaky_test(world, model, network, shop):
    left_alone_turbo_replays(world, network, shop)
    set_up(world, network, shop)
    night(world, model, network, shop)
    no_false_lesson(world)
    morning(world, network, shop)


def left_alone_turbo_replays(world, network, shop):
    """Even in a fresh worktree, with nothing installed."""
    shop.git("worktree", "add", "--detach", "../plain")
    assert "FULL TURBO" in shell(world, shop.path.parent / "plain", "turbo run test") and network.calls == 1
    shop.git("worktree", "remove", "--force", "../plain")


def set_up(world, network, shop):
    network.fail_next()
    flags = "--metric-command", "pnpm run bench", "--metric", "count_ms", "--direction", "lower"
    told = world.cli("init", "--yes", *flags, cwd=shop.path).stdout
    assert "It is flaky: 1 run failed" in told and "caches are off" in told
    config = yaml.safe_load(world.config_file.read_text())
    assert config == yaml.safe_load(EXAMPLE.read_text())
    config["projects"][0]["metric"]["blind_above"] = False  # Other tests load the machine, and the gain is large.
    world.config_file.write_text(yaml.safe_dump(config))


def night(world, model, network, shop):
    seen = []

    def user_tests():
        seen.append(shell(world, shop.path, "STOCK_URL=data:, node --test --test-reporter=tap"))
        network.fail_next()

    def outage():
        network.outage = 3

    bench = bash("pwd; pnpm run bench")
    scripts = {
        "an unlucky idea": [*edit("(id, place)", "(id, place: number)"), after(outage, bash("true"))],
        "a broken idea": edit(SLOW, "ids"),
        "keep a set": [*edit(f"return {SLOW};", FAST), after(user_tests, bench)],
    }
    model.on('"block"', finish(block=False, why="it is honest"))
    for number, (description, turns) in enumerate(scripts.items(), 1):
        model.on(f"# Experiment {number} of shop", *turns, finish(description=description))
    network.fail_next()
    world.cli("start")
    wait_for(lambda: len(world.rows()) >= len(scripts), lambda: world.cli("status").stdout, seconds=900)
    world.cli("stop")

    *_, win = rows = world.rows()[: len(scripts)]
    assert verdicts(rows) == [("error", "flaky"), ("discard", "checks_failed"), ("keep", "improved")]
    assert win["files"] == [CORE] and win["metric"]["gain"] > 0.5  # Only the app has a benchmark.
    assert network.failures == 6  # One for `init`, the baseline and the winner, and the outage.
    assert "# tests 2\n" in seen[0]
    [own_run] = {each for request in model.requests for each in request.results if "METRIC count_ms" in each}
    assert str(world.home / ".local/state/autoresearch/exp-0003") in own_run
    readings = [value for row in world.rows("readings") for value in row["base"] + row["candidate"]]
    assert len(set(readings)) == len(readings) >= 10  # A replayed run would print its number again.


def no_false_lesson(world):
    prompt = world.saved(3, "prompt.md", "shop")
    assert "The commands are flaky" in prompt and "a broken idea" in prompt
    assert "an unlucky idea" not in prompt and "503" not in prompt
    [wiki] = world.home.glob(".cache/autoresearch/*/wiki")
    assert "says nothing about the idea" in (wiki / "attempts/0001.md").read_text()
    assert "#1" not in (wiki / "outcomes/checks_failed.md").read_text()
    assert ["sent back for rework" in str(row.get("notes")) for row in world.rows()[:3]] == [False, True, False]


def morning(world, network, shop):
    assert shop.subjects()[:2] == ["experiment: keep a set", "lock"]
    assert shop.git("status", "--porcelain") == "" and shop.leftovers() == []
    assert not (shop.path / ".worktrees").exists() and not list(world.home.glob(".local/state/autoresearch/*-*"))
    assert network.downloads == 3  # For the user, the agents, and the measurements with `init`'s among them.
    report = world.cli("report").stdout
    assert "1 merged" in report and "#3 keep a set" in report
    world.cli("audit")


def test_a_config_written_by_hand_cannot_reach_the_users_packages(world, shop):
    tests = {"path": str(shop.path), "benchmarks": ["node packages/app/src/orders.test.js"]}
    world.configure(tests)
    assert "Add `setup: [pnpm install --frozen-lockfile]`" in world.cli("run", "shop", code=1).stderr

    world.configure(tests | {"link": ["node_modules", "packages/app/node_modules"]})
    assert "would import @shop/core from your own checkout" in world.cli("run", "shop", code=1).stderr


def test_without_the_sandbox_the_users_store_and_result_cache_are_left_alone(world, shop):
    readme, cache = shop.path / "node_modules/typescript/README.md", shop.path / ".turbo/cache"
    before = readme.read_text(), sorted(cache.iterdir())
    project = {"path": str(shop.path), "benchmarks": ["true"], "setup": ["pnpm install --frozen-lockfile"]}
    world.configure(project | {"verify_isolation": False}, sandbox=False)

    build = f"echo >> {CORE} && pnpm run build && git checkout {CORE}"
    rows = world.run(f'pwd > "$SHARED/at"; echo >> node_modules/typescript/README.md && {build}', project="shop")

    assert verdicts(rows) == [("discard", "no_change")]
    assert not Path((world.shared / "at").read_text()).is_relative_to(shop.path)
    assert (readme.read_text(), sorted(cache.iterdir())) == before
