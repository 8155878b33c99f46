"""What the report and the wiki say agrees with itself, and reads as it was written."""

import re
from pathlib import Path

import pytest
from harness import logs
from harness.world import says
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from autoresearchd.base.markdown import plain

NAMES = "split __init__.py, *.pyi and Vec<u8> in app/[id].tsx for snake_case where a | b < 3 * c, as `x[i] * y_`"
AS_MARKDOWN = (
    "split `__init__.py`, `*.pyi` and `Vec<u8>` in `app/[id].tsx` for snake_case where a | b < 3 * c, as `x[i] * y_`"
)


def lost(number, reason="worse", **fields):
    return logs.line("experiment", id=number, status="discard", reason=reason, **fields)


def test_names_from_the_code_have_no_backslashes(world):
    world.app()
    logs.seed(world, lost(1, description=NAMES, files=["pkg/__init__.py"]))

    wiki = Path(world.cli("wiki", "app").stdout.strip()).parent

    assert f"#1 {AS_MARKDOWN}\n" in world.cli("report").stdout
    assert f"# #1 {AS_MARKDOWN}\n" in (wiki / "attempts/0001.md").read_text()
    assert "[`pkg/__init__.py`](files/" in (wiki / "index.md").read_text()
    assert [page for page in wiki.rglob("*.md") if "\\" in page.read_text()] == []


PIECES = [*"`*_[]()<>\\!~&;:. ", " ", "a", "a", "``", "__", "<b>", "[a](b)", "&amp;", "~~"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(TEXTS, TEXTS)
def test_a_viewer_finds_no_markup_in_foreign_text_and_loses_nothing_of_it(one, other):
    [line] = MarkdownIt().enable("strikethrough").parseInline(f"a {plain(one)} {plain(other)} a")
    assert {token.type for token in line.children} <= {"text", "code_inline"}
    shown = "".join(token.content for token in line.children)
    assert re.sub("[` ]", "", shown) == re.sub("[` ]", "", f"a{one}{other}a")


def test_every_failure_is_listed_or_counted_and_an_undecided_one_gives_way_to_its_retry(world):
    world.app()
    retry = lost(7, description="unroll", revisits=6, retry="asked")
    logs.seed(world, "".join(lost(number) for number in range(1, 6)) + lost(6, "undecided") + retry)

    failed = world.cli("report").stdout.partition("### What failed\n\n")[2].partition("\n\n**Cost")[0]

    assert failed.splitlines() == [
        "- **6 worse**: measured worse",
        "  - 1 earlier one: see `autoresearchd log`",
        *(f"  - #{number}" for number in range(2, 6)),
        "  - #7 unroll (revisits #6)",
        "",
        "Tried again: #6 was measured again as #7.",
    ]


@pytest.mark.slow
def test_a_change_that_wins_at_its_second_retry_has_failed_nowhere_until_it_is_reverted(world):
    world.app({"check.sh": '[ $(cat value.txt) = 100 ] || [ -e "$SHARED/mended" ]'}, rework=0)
    world.run(f"echo 80 > value.txt\n{says(description='cache the table')}")
    world.cli("retry", "app", 1)
    world.release("mended")
    world.cli("retry", "app", 1)

    report = world.cli("report", "--no-measure").stdout
    world.cli("report", "--no-measure", "--html", "report.html")
    page = (world.home / "report.html").read_text()
    world.run("true")

    assert "#3 cache the table (revisits #1)" in report and "What failed" not in report
    assert "Tried again: #2 won as #3, #1 won as #3." in report
    assert "#1 won as #3" in page and "Failed:" not in page
    assert "What failed" not in world.saved(4, "prompt.md")
    world.cli("revert", "app", 3)
    failures = world.json("report")["projects"][0]["failures"]
    assert {each["reason"]: each["count"] for each in failures} == {"checks_failed": 2, "reverted": 1, "no_change": 1}
