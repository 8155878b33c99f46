import os

import pytest
from harness.mac import Mac
from harness.model import DUMMY_KEY, Model
from harness.world import World
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Variables that begin so hold this machine's credentials, or lead to its folders and its tmux server.
REAL_MACHINE_PREFIXES = ("CLAUDE", "ANTHROPIC", "OPENAI", "CODEX", "XDG_", "TMUX")


@pytest.fixture(autouse=True)
def away_from_the_real_home(monkeypatch, tmp_path):
    """Keep a test that calls the package in this process away from the real home and its credentials."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(REAL_MACHINE_PREFIXES):
            monkeypatch.delenv(name)


@pytest.fixture
def world():
    world = World()
    yield world
    world.close()


@pytest.fixture
def model(world):
    """A scripted model that this world's Claude Code talks to, with a dummy API key."""
    model = Model()
    world.env["ANTHROPIC_BASE_URL"] = model.url
    world.env["ANTHROPIC_API_KEY"] = DUMMY_KEY
    yield model
    model.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Turn a skip into a failure in CI, where every program that the tests need is installed."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        reason = report.longrepr[-1]
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {reason}"
    return report


@pytest.fixture
def mac(world):
    return Mac(world)
