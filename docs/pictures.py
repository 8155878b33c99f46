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
from autoresearchd.demo.agent import DemoAgent
from autoresearchd.demo.stage import SCRIPTED_PROJECT, staged

HERE = Path(__file__).parent
COLUMNS = 130
LINES = 10
DEMO_SECONDS = 300

# Rich fills in the colours and the code.
TERMINAL_HTML = (
    "<pre style='display: inline-block; padding: 10px; font: 13px/1.2 monospace; "
    "color: {foreground}; background: {background}'>{code}</pre>"
)


def main() -> None:
    with staged(DemoAgent.SCRIPTED) as config_file:
        try:
            control.start(config_file)
            screen = final_screen()
        finally:
            control.stop()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page()
            draw_terminal(page, screen)
            draw_report(page, Path.home() / "report.html")


def final_screen() -> str:
    """Attach to the demo's session, and return its screen, with colours, once the project is done."""
    size = ["-x", str(COLUMNS), "-y", str(LINES)]
    attach = "env -u TMUX tmux attach -t autoresearch"
    terminal("new-session", "-d", *size, attach, ";", "set", "status", "off")
    try:
        if not locks.wait_until(is_done, DEMO_SECONDS):
            sys.exit("The demo did not finish.")
        return terminal("capture-pane", "-p", "-e", "-N")
    finally:
        terminal("kill-server")


def is_done() -> bool:
    """Tell whether both the window's mark and the summary say so."""
    screen = terminal("capture-pane", "-p")
    return "✓" in screen and "done" in screen


def terminal(*arguments: str) -> str:
    """Run a command on a second tmux server, which stands in for a terminal."""
    done = subprocess.run(["tmux", "-L", "terminal", *arguments], capture_output=True, text=True, check=True)
    return done.stdout


def draw_terminal(page: Page, screen: str) -> None:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True)
    html = console.export_html(theme=MONOKAI, inline_styles=True, code_format=TERMINAL_HTML)
    page.set_content(html)
    page.locator("pre").screenshot(path=HERE / "session.png")


def draw_report(page: Page, file: Path) -> None:
    subprocess.run([sys.executable, "-m", "autoresearchd", "report", SCRIPTED_PROJECT, "--html", file], check=True)
    page.goto(file.as_uri())
    page.add_style_tag(content="details { display: none }")  # The other picture lists the experiments.
    page.locator("body").screenshot(path=HERE / "report.png")


if __name__ == "__main__":
    main()
