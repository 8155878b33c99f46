"""The two panes of the overview window."""

import signal
import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live

from autoresearchd.base import paths
from autoresearchd.base.pace import Pace
from autoresearchd.config import snapshot
from autoresearchd.config.watch import watching
from autoresearchd.log.log import Log
from autoresearchd.views import style
from autoresearchd.views.lines import Columns
from autoresearchd.views.panes import summary
from autoresearchd.views.status import status

_REFRESH_SECONDS = 2, 20  # For what changes with time alone.
_REST_SECONDS = 0.2  # After each look, so that many busy workers do not keep a core busy with drawing.


def log_pane() -> None:
    log = Log()

    def draw(screen: Console) -> RenderableType:
        recent = [row for past in log.history().projects.values() for row in past.recent]
        shown = sorted(recent, key=lambda row: (row.time, row.id))[-screen.height :]
        if not shown:
            return style.text(
                ("Each experiment gets a line here when it ends.\nCtrl-b n shows the next window.", "dim")
            )
        columns = Columns(screen, shown)
        return Group(*map(columns.line, shown))

    _keep_drawn(draw, [paths.log_file()])


def summary_pane() -> None:
    log = Log()

    def draw(screen: Console) -> RenderableType:
        config = snapshot.read()
        return Group(*summary.draw(status.gather(config, log), screen)) if config else ""

    _keep_drawn(draw, [paths.log_file(), paths.ensure(paths.live_dir())])


def _keep_drawn(draw: Callable[[Console], RenderableType], watched: list[Path]) -> None:
    """Redraw in place when the picture changes. Never returns."""
    screen, last, pace = style.console(), None, Pace(*_REFRESH_SECONDS)
    with watching(watched) as changes, Live(console=screen, screen=True, auto_refresh=False) as live:
        signal.signal(signal.SIGWINCH, lambda *_: changes.wake())
        while True:
            picture = draw(screen)
            lines = screen.size, screen.render_lines(picture)
            if lines != last:
                last = lines
                live.update(picture, refresh=True)
            time.sleep(_REST_SECONDS)
            changes.wait(pace.after(lines))
