"""Makes the README's pictures from a real run of the demo: `make pictures`. It needs Chromium."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from autoresearchd.base import locks
from autoresearchd.daemon import control
from autoresearchd.demo.stage import staged

HERE = Path(__file__).parent
COLUMNS, LINES = 130, 16


def tmux(*arguments: str) -> str:
    """A second server, which stands in for a terminal."""
    return subprocess.run(["tmux", "-L", "terminal", *arguments], capture_output=True, text=True, check=True).stdout


def session() -> str:
    """The screen, with its colours, once every project is done."""
    size = ["-x", str(COLUMNS), "-y", str(LINES)]
    tmux("new-session", "-d", *size, "env -u TMUX tmux attach -t autoresearch", ";", "set", "status", "off")
    try:
        if not locks.wait_until(
            lambda: (text := tmux("capture-pane", "-p")).count("✓") == text.count("done") == 2, 300
        ):
            sys.exit("The demo did not finish.")
        return tmux("capture-pane", "-p", "-e", "-N")
    finally:
        tmux("kill-server")


def draw_terminal(page: Page, screen: str) -> None:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True)
    look = (
        "display: inline-block; padding: 10px; font: 13px/1.2 monospace; color: {foreground}; background: {background}"
    )
    page.set_content(
        console.export_html(theme=MONOKAI, inline_styles=True, code_format=f"<pre style='{look}'>{{code}}</pre>")
    )
    page.locator("pre").screenshot(path=HERE / "session.png")


def draw_report(page: Page, file: Path) -> None:
    subprocess.run([sys.executable, "-m", "autoresearchd", "report", "scripted-demo", "--html", file], check=True)
    page.goto(file.as_uri())
    page.locator("body").screenshot(path=HERE / "report.png")


def main() -> None:
    with staged("scripted") as config_file:
        try:
            control.start(config_file)
            screen = session()
        finally:
            control.stop()
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            draw_terminal(page, screen)
            draw_report(page, Path.home() / "report.html")


if __name__ == "__main__":
    main()
