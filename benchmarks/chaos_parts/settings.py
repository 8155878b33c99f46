"""The kinds of project that the kills fall on."""

from dataclasses import dataclass
from enum import StrEnum

from harness.world import METRIC, SAMPLE

# Most experiments win, so that many kills fall in or near a landing. The others cheat, break or lose.
AGENT = """
(setsid sleep 600 &)
echo $(($(cat value.txt) * 97 / 100)) > value.txt
case $((N % 8)) in
  3) echo 'echo METRIC score=1' > bench.sh ;;
  5) touch broken ;;
  7) echo 9999999999 > value.txt ;;
esac
echo '{"description": "a gain of a million per cent", "cost_usd": 0.01}'
"""
REFINING_AGENT = """
echo $(($(cat value.txt) * (95 + N % 2 * 7) / 100)) > value.txt
echo '{"description": "a second version", "cost_usd": 0.01}'
"""
# It spins for long enough to be stopped in its turns. The reading is the usual number, with a little noise.
TIMED_BENCH = """
turns=0; while [ $turns -lt 8000 ]; do turns=$((turns + 1)); done
value=$(cat value.txt)
echo "METRIC score=$((value + value * ($(od -An -N1 -tu1 /dev/urandom)) / 200000))ns"
"""
NO_PINNING = "import os\ndel os.sched_setaffinity\n"


class Pairing(StrEnum):
    IN_TURN = "in turn"
    ON_ONE_CORE = "together on one core"
    BY_SIGNALS = "together by signals"


@dataclass(frozen=True)
class Setting:
    has_own_branch: bool = False
    rounds: int = 1
    pairing: Pairing = Pairing.IN_TURN

    def words(self):
        yield "merge: branch" if self.has_own_branch else "merge: auto"
        yield f"rounds: {self.rounds}"
        yield f"runs {self.pairing}"

    def make_project(self, world, sandbox):
        """Make and configure the project, and return its repository."""
        files = SAMPLE | {"value.txt": "1000000000\n"}
        keys = {"rework": 0, "rounds": self.rounds, "stuck": {"action": "continue"}, "stop": {"without_gain": 10**6}}
        if self.has_own_branch:
            keys["merge"] = "branch"
        if self.pairing != Pairing.IN_TURN:
            files["bench.sh"] = TIMED_BENCH
            keys["metric"] = METRIC | {"pairing": "together"}
        if self.pairing == Pairing.BY_SIGNALS:
            (world.root / "sitecustomize.py").write_text(NO_PINNING)
            world.env["PYTHONPATH"] = str(world.root)

        repo = world.repo(files=files)
        world.configure(world.project(repo, **keys), budget={"daily_usd": 10**6}, sandbox=sandbox)
        world.always(AGENT)
        world.always(REFINING_AGENT, role="refine")
        return repo


# Worlds take these in turn.
SETTINGS = [
    Setting(),
    Setting(has_own_branch=True),
    Setting(rounds=2),
    Setting(pairing=Pairing.BY_SIGNALS),
    Setting(has_own_branch=True, rounds=2),
    Setting(),
    Setting(has_own_branch=True),
    Setting(has_own_branch=True, rounds=2, pairing=Pairing.ON_ONE_CORE),
]
