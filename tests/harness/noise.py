"""A sample project whose metric is too noisy for a verdict, until a test calms it."""

from harness.parts import value
from harness.world import METRIC

# The noise goes round in a fixed cycle, so that luck cannot decide a comparison. A base and a candidate have cycles of
# different lengths, or it would cancel. Each value counts its own runs.
# The base sleeps. So it always runs in turn, and no candidate seems by chance to wait longer, which delays a verdict.
_BENCH = """\
value=$(cat value.txt)
echo >> "$SHARED/runs-of-$value"
run=$(wc -l < "$SHARED/runs-of-$value")
if [ "$value" = 1000 ]; then sleep 0.03; step=$((run % 3 - 1)); else step=$((run % 2 * 2 - 1)); fi
echo "METRIC score=$((value + step * $(cat "$SHARED/noise")))"
"""
NOISY_METRIC = METRIC | {"max_runs": 30, "pairing": "in_turn"}  # Runs end it, as time would depend on the load.
FEW_RUNS = METRIC | {"max_runs": 26}  # So the counted test decides.
RARE_POLLS = 600  # Seconds. The worker then takes no fresh look at the noise while a test runs.


def noisy_app(world, **keys):
    """Make the project `app`, whose score is 1000."""
    set_noise(world, 400)
    repo = world.app({"value.txt": "1000\n", "bench.sh": _BENCH})
    configure(world, repo, **keys)
    return repo


def configure(world, repo, top=None, **keys):
    """Save the noisy project's config, with `keys` in the project and `top` at the top level."""
    project = world.project(repo, **({"metric": NOISY_METRIC} | keys))
    world.configure(project, **({"poll_seconds": RARE_POLLS} | (top or {})))


def calm(world):
    set_noise(world, 1)


def set_noise(world, size):
    draft = world.shared / "noise.new"
    draft.write_text(str(size))
    draft.replace(world.shared / "noise")


def gains(score=950, description="cache the table", **account):
    """Return shell for a real gain that the noise hides."""
    return value(score, description, **account)
