"""`doctor`'s check that an experiment's cap leaves room for rounds and a probe."""

from autoresearchd.config import scrutiny
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Project
from autoresearchd.log.fold.segment import Segment
from autoresearchd.setup.doctor.diagnosis import Diagnosis, Level

# Estimates, which docs/spending.md derives.
_FIRST_VERSION_USD = 0.7
_FURTHER_VERSION_USD = 0.2
_PROBE_USD = 0.8  # With the share that is kept back for the critic.


def check_cap(project: Project, segment: Segment, cap_usd: float) -> list[Diagnosis]:
    """Check that an experiment's cap pays for its rounds. Nothing is known of what a `command` agent costs."""
    if project.agent.kind in (AgentKind.COMMAND, AgentKind.SWEEP):
        return []
    rounds = project.most_rounds(is_slow=segment.is_slow)
    needed_usd = _FIRST_VERSION_USD + (rounds - 1) * _FURTHER_VERSION_USD
    uses = f"{rounds} rounds" if rounds > 1 else "one round"
    if scrutiny.of(project, segment.unit).has_writer:
        needed_usd += _PROBE_USD
        uses += " and a probe"
    text = f"${cap_usd:.2f} an experiment; by a rough estimate, ${needed_usd:.2f} pays for {uses}"
    values = {"cap_usd": cap_usd, "needed_usd": round(needed_usd, 2)}
    if cap_usd < round(needed_usd, 2):
        return [Diagnosis("cap", Level.WARNING, f"{text}. Raise `budget.experiment_usd`, or lower `rounds`.", values)]
    return [Diagnosis("cap", Level.OK, text, values)]
