"""The manual against itself, and against the program."""

import re
import runpy
from pathlib import Path

from autoresearchd.cli.main import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())  # A comment in an example is no heading.
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose)]


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_page_that_the_program_or_an_example_names_is_there():
    for folder in ("autoresearchd", "benchmarks", "config", "skills", "systemd"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix not in (".py", ".md", ".yaml", ".sh", ".html", ".service"):
                continue
            for path, anchor in re.findall(r"(?<![\w/])(docs/[\w-]+\.md)#?([\w-]*)", file.read_text()):
                assert (ROOT / path).exists(), f"{file}: {path}"
                assert not anchor or anchor in anchors(ROOT / path), f"{file}: {path}#{anchor}"


def test_the_tables_of_the_config_are_those_of_the_schema():
    script = runpy.run_path(ROOT / "docs/config_tables.py")
    page = (ROOT / "docs/config.md").read_text()
    without_tables = re.sub(r"(?m)^\|.*\n", "", page)
    assert script["with_current_tables"](without_tables) == page, "run `make docs`"


def test_every_command_and_flag_is_in_the_manual():
    listed, manual = (ROOT / "docs/commands.md").read_text(), "".join(page.read_text() for page in PAGES)
    commands = [command for command in cli.commands.values() if not command.hidden]
    assert [command.name for command in commands if not re.search(f"`{command.name}[` ]", listed)] == []
    flags = {
        max(each.opts, key=len) for command in commands for each in command.params if not getattr(each, "hidden", 1)
    }
    assert sorted(flag for flag in flags if flag not in manual) == []
