"""What a prompt tells of earlier experiments, and the wiki that holds the rest."""

import json
import os
import re
import shutil
import sys
from datetime import datetime
from pathlib import Path

import pytest
from harness import needs
from harness.logs import line, section, seed
from harness.model import finish, tool
from harness.parts import GO_ON, value
from harness.world import says, verdicts

# It has no memory but its prompt: it takes the first of its ideas that the prompt does not list as failed.
FORGETFUL = """
import json, re, sys
prompt = sys.stdin.read()
failed = "".join(re.findall(r"(?s)## What failed.*?\\n\\n## ", prompt))
ideas = [f"replace the lookup in stage {n} of the pipeline with a precomputed table of kind {n}" for n in range(99)]
idea = next(idea for idea in ideas if idea not in failed)
open("value.txt", "w").write(str(101 + ideas.index(idea)))
print(json.dumps({"description": idea, "hypothesis": "h" * 400, "learned": f"{idea} does not help. " * 9}))
"""


@pytest.mark.slow
def test_an_agent_that_knows_only_its_prompt_never_repeats_a_failure_in_50_experiments(world):
    world.app(benchmarks=None, goal="Lower the score. " * 300, **GO_ON)
    (world.plans / "forgetful.py").write_text(FORGETFUL)
    world.always(f"{sys.executable} -I -S {world.plans}/forgetful.py")
    world.cli("steer", "app", "Keep the API. " * 140)
    world.cli("run", "app", "-n", 50)
    rows = world.rows()
    assert len({row["description"] for row in rows}) == 50
    assert {row["reason"] for row in rows} == {"worse"}
    assert len(world.saved(50, "prompt.md").encode()) <= 16_000


@pytest.mark.slow
def test_the_prompt_has_wins_failures_near_misses_and_the_last_output(world):
    world.app(metric={"name": "score", "command": "sh bench.sh", "direction": "lower", "min_effect": "5%"}, **GO_ON)
    world.run(
        value(80, "cache the table", learned="the table is hot"),
        value(78, "inline the getter"),
        f"touch broken\n{says(description='drop the index')}",
        value(90, "unroll the loop", learned="unrolling spills registers"),
        "true",
    )
    prompt = world.saved(5, "prompt.md")
    assert "The best so far is 80, from #1" in prompt
    assert "cache the table [value.txt]; gain +20.0%; learned: the table is hot" in section(prompt, "What won")
    assert re.findall(r"- #(\d) \((\w+)\)", section(prompt, "What failed")) == [
        ("4", "worse"),
        ("3", "checks_failed"),
        ("2", "not_better"),
    ]
    assert "unrolling spills registers" in section(prompt, "What failed")
    assert "check: it is broken" in section(prompt, "How #3 failed")
    assert section(prompt, "Near misses").endswith("- #2: inline the getter; gain +2.5%")
    assert "value.txt: tried 3, won 1" in section(prompt, "All the work so far")


@pytest.mark.slow
def test_the_prompt_is_bounded_after_10000_experiments_and_keeps_every_section(world):
    world.app(goal="é" * 9000, hooks={"before": "yes advice | head -c 100000"}, **GO_ON)
    long = {"description": "語" * 100, "learned": "語" * 400, "detail": "why\n" + "語" * 2000 + "the end"}
    rows = [
        line("experiment", id=n, files=[f"src/{n % 300}.py"], **long, status=status, reason=reason, question=f"q{n}")
        for n in range(1, 10_001)
        for status, reason in [("keep", "improved") if n % 100 == 1 else ("discard", "checks_failed")]
    ]
    seed(world, "".join(rows))
    steering = "語" * 666
    world.cli("steer", "app", steering)
    world.cli("run", "app", "-n", 1)
    prompt = world.saved(10_001, "prompt.md")
    assert 15_000 < len(prompt.encode()) <= 16_000
    expected = [steering, "## Limits", "#9901 (keep", "#10000 (checks_failed)", "the end", "10000 experiments: 9900"]
    assert [part for part in [*expected, "advice", "index.md", "`learned`"] if part not in prompt] == []
    assert len(list((Path(world.cli("wiki", "app").stdout.strip()).parent / "attempts").iterdir())) == 10_001


@pytest.mark.slow
def test_a_failed_idea_may_be_revisited_after_a_win(world):
    files = {"bench.sh": 'echo "METRIC score=$(( ($(cat value.txt) - 50) * $(cat factor.txt) ))"', "factor.txt": "1\n"}
    world.app(files, **GO_ON)
    double = f"echo 2 > factor.txt\n{says(description='double the factor')}"
    rows = world.run(double, double, value(60, "go to sixty"), value(70, "a detour"), value(40, "go below"), double)
    assert [(row["reason"], row["revisits"]) for row in rows[:2]] == [("worse", None), ("duplicate", None)]
    assert rows[1]["notes"] == ["repeats #1"]
    assert (rows[5]["status"], rows[5]["revisits"]) == ("keep", 1)
    assert "#5 has changed its files since" in section(world.saved(6, "prompt.md"), "What failed")

    named = world.run(value(30, "something else entirely", revisits="#4"), value(20, "more", revisits=[1]))
    assert [row["revisits"] for row in named] == [4, None]
    assert "double the factor" not in section(world.saved(7, "prompt.md"), "What failed")
    assert "revisits #1" in world.cli("log").stdout
    assert "revisits #1" in world.cli("show", "app", 6).stdout


@pytest.mark.slow
def test_a_revisit_is_of_the_experiment_that_is_named_and_not_of_a_later_one_that_sounds_alike(world):
    world.app(**GO_ON)
    world.run(value(110, "widen the table"), value(120, "cache the keys"), value(90, "a win"))
    [row] = world.run(value(80, "cache the keys", revisits=1))
    assert row["revisits"] == 1


def test_the_wiki_writes_only_the_pages_that_change(world):
    def lost(number, file):
        return line("experiment", id=number, status="discard", reason="worse", files=[file], time=long_ago)

    def written_for(log):
        for page in wiki.rglob("*.md"):
            os.utime(page, (0, 0))
        seed(world, log)
        world.cli("wiki", "app")
        return {str(page.relative_to(wiki)) for page in wiki.rglob("*.md") if page.stat().st_mtime}

    long_ago = datetime(2026, 1, 1)
    world.app()
    log = lost(1, "a") + line("experiment", id=2, status="held", reason="improved", files=["b"])
    seed(world, log)
    wiki = Path(world.cli("wiki", "app").stdout.strip()).parent

    assert written_for(log) == set()
    longer = log + lost(3, "a")
    assert written_for(longer) == {"index.md", "attempts/0003.md", "files/a.md", "outcomes/worse.md"}
    rejected = written_for(longer + line("resolution", id=2, status="rejected"))
    assert rejected == {"index.md", "attempts/0002.md", "files/b.md", "outcomes/held.md", "outcomes/rejected.md"}
    # With another log, as after an upgrade or a crash, no page can be trusted.
    assert written_for(lost(1, "a") + lost(3, "a")) == {"index.md"}
    assert sorted(page.name for page in wiki.rglob("*.md")) == ["0001.md", "0003.md", "a.md", "index.md", "worse.md"]


@pytest.mark.slow
def test_the_wiki_has_a_page_for_each_attempt_and_follows_reviews(world):
    secret = "the-hidden-case"
    (world.shared / "holdout.sh").write_text(f'echo {secret}; [ ! -e overfit ] && echo "score=$(cat value.txt)"')
    world.app({"docs/a b.txt": ""}, merge="review", holdout=f"sh {world.shared}/holdout.sh", **GO_ON)
    world.run(
        value(80, "cache <b>the</b> table", hypothesis="it is hot"),
        "echo '```' > 'docs/a b.txt'",
        f"touch overfit\n{value(10, 'overfit')}",
        'cat "$AUTORESEARCH_WIKI/index.md" > "$SHARED/seen"; ! touch "$AUTORESEARCH_WIKI/planted"',
    )
    index = Path(world.cli("wiki", "app").stdout.strip())
    wiki = index.parent

    def pages():
        return {str(page.relative_to(wiki)): page.read_text() for page in wiki.rglob("*.md")}

    assert "[held](outcomes/held.md): 1" in (world.shared / "seen").read_text()
    first = pages()["attempts/0001.md"]
    assert all(part in first for part in ("cache `<b>the</b>` table", "it is hot", "score 100 -> 80", "+80"))
    assert "````diff" in pages()["attempts/0002.md"]
    assert secret not in "".join(pages().values()) + world.saved(4, "prompt.md")

    world.cli("reject", "app", 1)
    world.cli("wiki", "app")
    assert "#1" not in pages()["outcomes/held.md"]
    assert "(rejected, improved" in pages()["outcomes/rejected.md"]
    assert re.findall(r"\[#(\d)\]\S+ \((\w+)", pages()["files/value.txt.md"]) == [("3", "discard"), ("1", "rejected")]
    for name, text in pages().items():
        assert all(((wiki / name).parent / link).is_file() for link in re.findall(r"\]\((\S+\.md)\)", text))

    before = index.read_text()
    shutil.rmtree(wiki)
    world.cli("wiki", "app")
    assert index.read_text() == before


@pytest.mark.slow
def test_a_plateau_and_a_doom_loop_demand_another_approach(world):
    world.app(scope="value.txt", stop={"without_gain": 99})

    def courses(*hypotheses):
        first = len(world.rows())
        world.run(*(value(200 + first + n, "try", hypothesis=text) for n, text in enumerate(hypotheses)))
        return world.status()["course"]

    assert courses("a larger buffer saves reads", "a much larger buffer saves reads") == ""
    assert courses("an even larger buffer saves reads").startswith("doom loop: #1, #2 and #3")
    assert "doom loop" in world.cli("status").stdout
    world.run(value(90, "win"))
    assert "Doom loop" in section(world.saved(4, "prompt.md"), "Change course")
    assert world.status()["course"] == ""

    assert "#5 to #8 went back and forth" in courses(*["sort the keys first", "hash each row"] * 2)
    assert courses("use threads") == "plateau: 5 experiments without a win"
    assert verdicts(world.run("true")) == [("discard", "no_change")]
    assert "Take a different approach" in world.saved(10, "prompt.md")
    assert world.status()["state"] == "idle"


@needs.agent("claude")
@needs.bubblewrap
@pytest.mark.slow
def test_claude_code_can_read_the_wiki_and_search_only_with_research(world, model):
    repo = world.repo()

    def offered(number):
        request = next(each for each in model.requests if f"Experiment {number} of" in each.prompt)
        return "WebSearch" in request.tools, "## Research" in request.prompt

    def read_wiki(request):
        return tool("Read", file_path=re.search(r"(\S+)/index\.md", request.prompt)[1] + "/attempts/0001.md")

    model.on("Experiment 1 of", finish(description="look around", learned="the parser is cold"))
    model.on("Experiment 2 of", read_wiki, tool("WebSearch", query="fast tables"), finish(description="none"))
    world.configure(world.project(repo), agent=None)
    world.cli("run", "app", "-n", 1)
    world.configure(world.project(repo, research=True), agent=None)
    assert "WebSearch fast tables" in world.cli("run", "app", "-n", 1).stdout
    world.cli("idea", "app", "use a trie")
    world.cli("run", "app", "-n", 1)

    assert [offered(number) for number in (1, 2, 3)] == [(False, False), (True, True), (False, False)]
    assert any("the parser is cold" in json.dumps(request.results) for request in model.requests)
    assert [row["reason"] for row in world.rows()] == ["no_change"] * 3  # A denied tool would be an error.
