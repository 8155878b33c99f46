"""The report's chart shows the gains that were measured, whatever the machine's speed was at the time."""

import re

import pytest
from harness.logs import line, seed


def experiment(number, status, before, after, gain, interval=None, reason=None):
    metric = {"name": "score", "before": before, "after": after, "runs": 8, "gain": gain, "interval": interval}
    reason = reason or ("not_better" if status == "discard" else "improved")
    return line("experiment", id=number, status=status, reason=reason, segment=1, metric=metric)


class Chart:
    """The chart of a log, read back against the numbers on its axis."""

    def __init__(self, world, *experiments):
        world.app()
        seed(world, "".join(experiments))
        world.cli("report", "--no-measure", "--html", "report.html")
        self._html = (world.home / "report.html").read_text()
        self.line = self._values(r"(?:,|V)([\d.]+)", re.search(r'class="best" d="(.*?)"', self._html)[1])
        self.points = self._values(r'<circle class="point" .*? cy="(.*?)"', self._html)
        self.bar_tops = self._values(r'class="interval" .*? y1="(.*?)"', self._html)

    def _values(self, pattern, text):
        ticks = re.findall(r'class="grid" .*? y1="(.*?)".*\n<text.*?>(.*?)<', self._html)
        (low_y, low), *_, (high_y, high) = [(float(y), float(label)) for y, label in ticks]
        slope = (high - low) / (high_y - low_y)
        return [low + (float(y) - low_y) * slope for y in re.findall(pattern, text)]


def near(*values):
    return pytest.approx(list(values), abs=0.3)


def test_on_a_machine_that_drifts_each_experiment_lies_at_its_gain_from_the_line(world):
    chart = Chart(
        world,
        experiment(1, "keep", 100, 80, 0.2),
        experiment(2, "keep", 160, 144, 0.1, [0.05, 0.15]),
        experiment(3, "discard", 40, 42, -0.05),
        experiment(4, "reverted", 200, 180, 0.1),
        experiment(5, "held", 300, 150, 0.5),
    )
    assert chart.line == near(100, 80, 72, 36)
    assert chart.points == near(80, 72, 75.6, 64.8, 36)
    assert chart.bar_tops == near(76)


@pytest.mark.parametrize(
    ("wins", "levels"),
    [
        pytest.param([(100, 120, 0.2), (60, 90, 0.5)], [100, 120, 180], id="higher is better"),
        pytest.param([(-10, -20, 1.0), (-8, -12, 0.5)], [-10, -20, -30], id="negative"),
        pytest.param([(100, 80, 0.2), (160, 120, None)], [100, 80, 60], id="only the readings"),
        pytest.param([(0, 10, None), (5, 10, 1.0)], [0, 10, 20], id="from nothing"),
        pytest.param([(10, 0, 1.0), (5, 3, 0.4)], [10, 0], id="to nothing"),
        pytest.param([(100, 80, 0.2), (80, 82, -0.025, [-0.06, 0.01])], [100, 80], id="a loss within noise"),
        pytest.param([(1, 10, None), (10, 5, 0.5)], [1, 10, 5], id="a repair uncovers errors"),
    ],
)
def test_the_line_takes_each_win(world, wins, levels):
    chart = Chart(world, *[experiment(number, "keep", *win) for number, win in enumerate(wins, 1)])
    assert chart.line == near(*levels)
