import os

import pytest
from harness.model import DUMMY_KEY, Model
from harness.world import World
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def away_from_the_real_home(monkeypatch, tmp_path):
    """For tests that call the package in this process."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [
        name for name in os.environ if name.startswith(("CLAUDE", "ANTHROPIC", "OPENAI", "CODEX", "XDG_", "TMUX"))
    ]:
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
    world.env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": DUMMY_KEY}
    yield model
    model.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr[-1]}"
    return report
