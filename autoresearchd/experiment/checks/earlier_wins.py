"""A winner whose base has moved is measured again. Its earlier win counts, so that bad luck cannot undo it."""

from msgspec import structs
from msgspec.structs import replace

from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.model import Proposal
from autoresearchd.log.deciding import decide
from autoresearchd.log.records import Comparison
from autoresearchd.stats.comparison import Decision
from autoresearchd.stats.stopping import WINNING, UntilRefuted


class EarlierWin:
    """The comparison that a change won `before`, beside the one that is being made `now`."""

    def __init__(self, before: Comparison, now: Comparison) -> None:
        self._before = before
        self._now = now
        self._won = decide(before)
        self.stopping_rule = UntilRefuted(self._won.gain or 0.0)

    def weigh(self, decision: Decision, bench: Bench) -> Decision:
        """Decide on both comparisons.

        If the new pairs neither show the gain nor refute it, the earlier outcome stands, with the new figures.
        """
        if decision.outcome in WINNING or self.stopping_rule.refutes(decision, self._now.noise, self._now.rule):
            return decision
        self._now.inconclusive = True
        bench.keep_samples(carried_over(self._before, self._now.base, self._now.tree))
        bench.note(
            "measured again on a newer base, its gain was neither shown nor ruled out, so the earlier win stands"
        )
        return replace(decision, outcome=self._won.outcome)


def find(proposal: Proposal, now: Comparison) -> EarlierWin | None:
    """Find the earlier win that bears on a comparison. It counts only under the same evaluation and question."""
    if proposal.earlier_win is None or proposal.won_in_segment != proposal.plan.baseline.segment:
        return None
    for before in proposal.earlier_win.comparisons:
        is_same_question = before.series == now.series and before.rule.or_equal == now.rule.or_equal
        if is_same_question and not before.inconclusive:
            return EarlierWin(before, now)
    return None


def carried_over(comparison: Comparison, base: str, tree: str) -> Comparison:
    """Samples from a winner's earlier base, to stand for it on its new one."""
    return structs.replace(comparison, base=base, tree=tree, judged_on=comparison.judged_on or comparison.base)
