import pytest


@pytest.fixture
def git_in_the_world(world, monkeypatch):
    """For tests that call the package in this process: its git gets the world's home, settings and programs."""
    for name in ("HOME", "PATH", "SHARED", "GIT_CONFIG_NOSYSTEM"):
        monkeypatch.setenv(name, world.env[name])
