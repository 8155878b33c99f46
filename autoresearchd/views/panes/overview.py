"""The two panes of the overview window."""

import signal
import time
from collections.abc import Callable
from functools import partial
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

# Some things change with time alone. A pane is looked at less and less often while it stays the same.
_SHORTEST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 20
_REST_SECONDS = 0.2  # After each look, so that many busy workers do not keep a core busy with drawing.

_SHORTEST_SUBJECT = 20  # Columns. With fewer, an experiment's description gets a line of its own.
_EMPTY_LOG = "Each experiment gets a line here when it ends.\nCtrl-b n shows the next window."


def log_pane() -> None:
    """Show the latest experiments of all projects. Never returns."""
    _keep_drawn(partial(_draw_log, Log()), watched=[paths.log_file()])


def summary_pane() -> None:
    """Show a narrow `status`. Never returns."""
    live_folder = paths.ensure(paths.live_dir())
    _keep_drawn(partial(_draw_summary, Log()), watched=[paths.log_file(), live_folder])


def _draw_log(log: Log, screen: Console) -> RenderableType:
    recent = []
    for past in log.history().projects.values():
        recent += past.recent
    recent.sort(key=lambda row: (row.time, row.id))
    shown = recent[-screen.height :]
    if not shown:
        return style.text((_EMPTY_LOG, "dim"))
    columns = Columns(screen, shown)
    if columns.subject_width >= _SHORTEST_SUBJECT:
        return Group(*(columns.line(row) for row in shown))
    lines = []
    for row in shown[-(screen.height // 2) :]:
        lines += columns.two_lines(row)
    return Group(*lines)


def _draw_summary(log: Log, screen: Console) -> RenderableType:
    config = snapshot.read()
    if config is None:
        return ""
    lines = summary.draw(status.gather(config, log), screen)
    return Group(*lines)


def _keep_drawn(draw: Callable[[Console], RenderableType], watched: list[Path]) -> None:
    """Redraw in place whenever the picture changes. Never returns."""
    screen = style.console()
    pace = Pace(_SHORTEST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS)
    on_screen = None
    with watching(watched) as changes, Live(console=screen, screen=True, auto_refresh=False) as live:
        signal.signal(signal.SIGWINCH, lambda *_: changes.wake())
        while True:
            picture = draw(screen)
            rendered = (screen.size, screen.render_lines(picture))
            if rendered != on_screen:
                live.update(picture, refresh=True)
                on_screen = rendered
            time.sleep(_REST_SECONDS)
            changes.wait(pace.after(rendered))
