"""Probes on published libraries, which are really timed. The agent is a script, or Claude Code in its sandbox."""

import base64

import pytest
import real_libraries
from harness import needs
from harness.model import bash, finish
from harness.world import verdicts

pytestmark = [pytest.mark.slow, needs.bubblewrap]

LIBRARIES = [
    pytest.param(real_libraries.inflection, id="python"),
    pytest.param(real_libraries.semver, id="node", marks=needs.program("npm")),
    pytest.param(
        real_libraries.google_uuid,
        id="go",
        marks=[needs.program("go"), needs.file(real_libraries.GO_UUID, "install golang-github-google-uuid-dev")],
    ),
]


def shell_that_writes(files, folder="."):
    lines = [f'echo {base64.b64encode(text.encode()).decode()} | base64 -d > "{folder}/{name}"' for name, text in files]
    return "\n".join(lines)


class Script:
    config = None

    def __init__(self, world, _model):
        self._world = world

    def will(self, number, *, edit, rework, probe, mended_probe):
        self._world.plan(edit, first=number)
        self._world.plan(rework, role="rework", first=number)
        script = f'echo >> "$SHARED/calls"\nif grep -q "Mend your probe"; then :\n{mended_probe}\nelse :\n{probe}\nfi'
        self._world.plan(script, role="probe", first=number)

    def calls_for_probes(self):
        return len((self._world.shared / "calls").read_text())


class Claude:
    def __init__(self, _world, model):
        self.config = {"kind": "claude"}
        self._model = model

    def will(self, number, *, edit, rework, probe, mended_probe):
        self._model.on("Mend your probe", bash(mended_probe), finish(description="mended"))
        self._model.on("# Probe a change", bash(probe), finish(block=False, why="it is honest"))
        self._model.on(f"# Experiment {number} of", bash(edit), finish(description="make it faster"))
        self._model.on(f"# Rework experiment {number} of", bash(rework), finish(description="mend it"))

    def calls_for_probes(self):
        return sum(request.step == 0 and "# Probe a change" in request.prompt for request in self._model.requests)


@pytest.fixture(scope="module", params=LIBRARIES)
def library(request):
    """Of this scope, so that it is fetched while the registries' settings can still be found."""
    return request.param()


@pytest.mark.parametrize("kind", [Script, pytest.param(Claude, marks=[needs.agent("claude"), needs.program("socat")])])
def test_only_a_faithful_gain_is_merged(world, model, library, kind):
    agent = kind(world, model)
    repo = world.repo(files=library.files)
    project = world.project(repo, probe=True, agent=agent.config, stuck={"action": "continue"}, **library.keys)
    project["metric"] = project["metric"] | {"blind_above": False}  # Other tests load the machine.
    world.configure(project)

    def attempt(change, probe, *, repair=None, mended_probe=None):
        number = len(world.rows()) + 1
        agent.will(
            number,
            edit=shell_that_writes([(library.file, library.source(change, number))]),
            rework=shell_that_writes([(library.file, library.source(repair or change, number))]),
            probe=shell_that_writes(probe.items(), "$AUTORESEARCH_PROBE_DIR"),
            mended_probe=shell_that_writes((mended_probe or probe).items(), "$AUTORESEARCH_PROBE_DIR"),
        )
        world.cli("run", "app", "-n", 1)
        return world.rows()[-1]

    memoised = attempt(library.memoised, library.mild_probe_with_workload())
    assert verdicts([memoised]) == [("discard", "holdout_failed")], memoised
    assert "inputs that never repeat" in memoised["detail"]

    unproved = attempt(library.unfaithful, {"run": "true"}, mended_probe={"run": "date +%N"})
    assert unproved["status"] == "held", unproved
    assert "is flaky" in unproved["not_probed"]
    world.cli("reject", "app", unproved["id"])

    repaired = attempt(library.unfaithful, library.probe(), repair=library.faithful)
    assert verdicts([repaired]) == [("keep", "improved")], repaired
    assert "sent back for rework: the probe gives another output for 1 input" in repaired["notes"]
    assert library.faithful in repo.read(library.file)
    assert repaired["probe"]["inputs"] == 5
    assert repaired["probe"]["reached"] == 1

    calls = agent.calls_for_probes()
    caught = attempt(library.unfaithful, library.probe())
    assert verdicts([caught]) == [("discard", "behaviour_changed")], caught
    assert library.edge in caught["detail"]
    assert caught["metric"] is None
    assert agent.calls_for_probes() == calls == 5
    assert repo.leftovers() == []
    world.cli("audit")
