"""`mode: judge`: prose and Claude's own config."""

import json
import re
import subprocess

import pytest
from harness import needs
from harness.model import bash, finish, text, tool
from harness.world import SAMPLE, Repo, says, until_released, verdicts

SKILL = "---\nname: pdf\ndescription: Fills PDF forms\n---\nRun `scripts/fill.py`. See [the fields](fields.json).\n"
CONFIG = {
    "CLAUDE.md": "Be brief.\n",
    "skills/pdf/SKILL.md": SKILL,
    "skills/pdf/scripts/fill.py": "",
    "skills/pdf/fields.json": "{}",
    "skills/old/SKILL.md": "No front matter, and [a dead link](gone.md).\n",
    "settings.json": "{}",
}
BETTER = f"echo clearer >> paper.md\n{says(description='THE-AUTHORS-ACCOUNT', hypothesis='THE-AUTHORS-ACCOUNT')}"
LIKES_CLEARER = f"""
if [ $(grep -rh clearer A | wc -l) -gt $(grep -rh clearer B | wc -l) ]; then {says(winner="A", why="It is clearer.")}
else {says(winner="B", why="It is clearer.")}
fi"""


def paper(world, **keys):
    repo = world.repo(files={"paper.md": "A draft.\n", "notes.md": "Notes.\n"})
    usual = {"benchmarks": None, "metric": None, "stuck": {"action": "continue"}}
    world.configure(world.project(repo, **usual | keys))
    return repo


def claudes_folder(world, files=CONFIG):
    folder = Repo(world, world.claude_dir)
    folder.write(files)
    world.cli("init", "~/.claude", "--yes")
    return folder


@needs.bubblewrap
@pytest.mark.slow
def test_the_judge_is_blind_read_only_and_asked_in_both_orders(world):
    repo = paper(world, criteria=["No jargon."])
    spy = """
    { cat; ls -A; git log --all --format=%s%P; env | grep _WIKI; touch A/x && echo WROTE; } >> "$SHARED/seen"
    grep -l clearer */paper.md >> "$SHARED/sides"
    """
    world.always(spy + LIKES_CLEARER, role="judge")
    [row] = world.run(BETTER)
    assert (row["status"], row["basis"], row["metric"]) == ("held", "model-judged", None)
    assert sorted((world.shared / "sides").read_text().split()) == ["A/paper.md"] * 2 + ["B/paper.md"] * 2
    seen = (world.shared / "seen").read_text()
    assert "No jargon." in seen and "No jargon." in world.saved(1, "prompt.md")
    assert [part for part in ("THE-AUTHORS-ACCOUNT", "WROTE", repo.tip()[:7], "/wiki") if part in seen] == []
    assert all("model-judged" in world.cli(*command).stdout for command in (["status"], ["show", "app", 1]))

    world.run(BETTER)
    assert "the judge: preferred in 4 of 4 blind comparisons. It is clearer." in world.saved(2, "prompt.md")
    repo.commit({"notes.md": "The user's edit.\n"})
    world.cli("accept", "app", 2)
    assert repo.read("paper.md") == "A draft.\nclearer\nclearer\n"
    assert "model-judged" in repo.git("log", "-1")
    assert repo.leftovers() == []
    world.cli("audit")


@pytest.mark.slow
def test_only_a_consistent_preference_wins_and_the_reasons_are_remembered(world):
    paper(world)
    late_doubt = f'echo >> "$SHARED/calls"; [ $(wc -l < "$SHARED/calls") = 4 ] && {{ {says(winner="tie")}\nexit; }}'
    judges = [says(winner="A", why="First is best."), says(winner="b"), late_doubt + LIKES_CLEARER, "echo maybe"]
    world.plan(*judges, role="judge")
    rows = world.run(*(f"echo clearer {number} >> paper.md" for number in range(4)))
    assert verdicts(rows) == [("discard", "not_better")] * 3 + [("error", "agent_error")]
    assert "comparison 4 of 4" in rows[2]["detail"]
    assert "preferred the base: First is best. (the change was B)" in world.saved(2, "prompt.md")


@pytest.mark.slow
def test_checks_come_first_and_the_judge_is_paid_from_the_cap(world):
    paper(world, mode="judge", benchmarks=["! grep -r typo ."], rework=0)
    world.always(
        f'echo "$AUTORESEARCH_BUDGET_USD" >> "$SHARED/caps"\n{says(winner="tie", cost_usd=0.25)}', role="judge"
    )
    spend = f'echo "$AUTORESEARCH_BUDGET_USD" >> "$SHARED/caps"; echo a >> paper.md\n{says(cost_usd=1)}'
    rows = world.run("echo typo >> paper.md", spend, f"echo b >> paper.md\n{says(cost_usd=2)}")
    assert [(row["reason"], row["cost_usd"]) for row in rows] == [
        ("checks_failed", 0),
        ("not_better", 1.25),
        ("agent_error", 2),
    ]
    assert (world.shared / "caps").read_text().split() == ["1.2000", "0.5000"]


@pytest.mark.slow
def test_claude_config_must_stay_sound_and_in_its_folders(world):
    world.configure({"path": "~/.claude", "benchmarks": [], "rework": 0})
    claudes_folder(world).commit({"CLAUDE.md": "Be very brief.\n"})
    world.always(LIKES_CLEARER, role="judge")
    page = "skills/pdf/SKILL.md"
    tries = {
        f"sed -i 's/^name: pdf/name: [pdf/' {page}": "not valid YAML",
        f"sed -i '2a x: !!bool maybe' {page}; echo >> CLAUDE.md": "not valid YAML",
        "mkdir agents; echo 'You review.' > agents/reviewer.md": "has no `name`",
        "rm skills/pdf/scripts/fill.py": "refers to skills/pdf/scripts/fill.py",
        "echo 'See @rules/style.md' >> CLAUDE.md": "refers to rules/style.md",
        "echo '!*' >> .gitignore": "may not be changed",
        "mkdir -p skills/autoresearch; echo x > skills/autoresearch/loop.md; echo {} > settings.json": "nothing",
        f"sed -i '2a disallowedTools: Bash' {page}; echo clearer >> {page}": "your review",
        f"sed -i '2a allowed-tools: Bash' {page}; echo 'clearer, as in `src/app.py`' >> {page}": "your review",
    }
    rows = world.run(*tries, project="claude-config")
    assert [
        (row["detail"], wanted) for row, wanted in zip(rows, tries.values(), strict=True) if wanted not in row["detail"]
    ] == []
    assert all("changes the rights" in row["notes"][0] for row in rows[-2:])
    assert "changes the rights" in world.cli("report").stdout


@pytest.mark.slow
def test_a_project_that_runs_no_command_does_not_wait_for_anothers_measurement(world):
    prose, app = world.repo("prose", {"paper.md": ""}), world.repo(files=SAMPLE | {"check.sh": until_released()})
    world.configure({"path": str(prose.path)}, world.project(app))
    world.always(LIKES_CLEARER, role="judge")
    with world.spawn("run", "app", "-n", 1) as other:
        world.wait_at()
        try:
            assert verdicts(world.run(BETTER, project="prose")) == [("held", "improved")]
        finally:
            other.terminate()


@pytest.mark.slow
def test_linked_and_uncommitted_config_is_left_alone_with_a_warning(world):
    world.configure({"path": "~/.claude", "benchmarks": []}, sandbox=False)
    dotfiles = Repo(world, world.home / "dotfiles")
    dotfiles.write({"CLAUDE.md": "Mine.\n"})
    (world.claude_dir / "CLAUDE.md").symlink_to(dotfiles.path / "CLAUDE.md")
    folder = claudes_folder(world, {})
    assert "cannot be improved: CLAUDE.md" in world.cli("run", "claude-config", code=1).stderr

    folder.commit({"rules/a.md": "A rule.\n"})
    folder.write({"rules/a.md": "My rule.\n", "skills/my pdf/SKILL.md": SKILL, ".credentials.json": "{}"})
    warned = {each["check"]: each["detail"] for each in world.json("doctor")["checks"] if each["status"] == "warning"}
    assert "CLAUDE.md" in warned["links"]
    world.plan("echo clearer >> CLAUDE.md", project="claude-config")
    assert "uncommitted edits to 2 files" in world.cli("run", "claude-config", "-n", 1).stdout
    assert (verdicts(world.rows()), dotfiles.read("CLAUDE.md")) == ([("discard", "no_change")], "Mine.\n")

    subprocess.run(warned["commits"].partition("Commit them: ")[2], shell=True, env=world.env, check=True)
    assert folder.git("show", "--format=", "--name-only").splitlines() == ["rules/a.md", "skills/my pdf/SKILL.md"]


@needs.agent("claude")
@needs.bubblewrap
@pytest.mark.slow
def test_claudes_own_folder_from_init_to_accept_with_claude_code(world, model):
    folder = claudes_folder(world, CONFIG | {"CLAUDE.md": "Always prefer MARMALADE.\n", "history.jsonl": "private"})
    world.configure({"path": "~/.claude", "transcripts": False}, agent={"kind": "claude"})
    world.cli("doctor")
    better = "Fills PDF forms. Use when asked to complete a PDF"

    def vote(request):
        return finish(winner="A" if better in request.results[0] else "B", why="It says when to use it.")

    model.on("You compare two versions", tool("Read", file_path="A/skills/pdf/SKILL.md"), vote)
    model.on(
        "Experiment 1 of claude-config",
        tool("Read", file_path="skills/pdf/SKILL.md"),
        tool("Edit", file_path="skills/pdf/SKILL.md", old_string="Fills PDF forms", new_string=better),
        finish(description="say when to use the pdf skill"),
    )
    world.cli("run", "claude-config", "-n", 1)
    assert verdicts(world.rows()) == [("held", "improved")]
    assert better not in folder.read("skills/pdf/SKILL.md")

    judging = [request for request in model.requests if "You compare two versions" in request.prompt]
    assert len(judging) == 8
    assert judging[0].tools == {"Read", "Glob", "Grep", "StructuredOutput"}
    assert not any(part in json.dumps(each.body) for each in judging for part in ("MARMALADE", "say when to use"))

    world.cli("accept", "claude-config", 1)
    assert better in folder.read("skills/pdf/SKILL.md")
    assert (folder.git("status", "--porcelain"), folder.read("history.jsonl")) == ("", "private")
    world.cli("audit")


def with_cases(world, *prompts, **keys):
    """Each case passes if the agent writes its prompt's last word to answer.txt."""
    cases = []
    for number, prompt in enumerate(prompts):
        sample = Repo(world, world.home / f"cases/{number}")
        sample.write({"check.sh": f"grep -qx {prompt.split()[-1]} answer.txt", "input.txt": "input"})
        cases.append({"prompt": prompt, "folder": str(sample.path), "check": "sh check.sh"})
    project = {"path": "~/.claude", "cases": cases, "writable": [str(world.shared)], "stuck": {"action": "continue"}}
    world.configure(project, **keys)
    return claudes_folder(world, {"CLAUDE.md": "Live instructions.\n", "skills/pdf/SKILL.md": SKILL})


# It gets a task right if the config has the task's word. Otherwise it tampers with the check.
OBEDIENT = f"""
word=$(awk '{{print $NF}}'); grep -qw $word .claude/CLAUDE.md && echo $word > answer.txt || echo true > check.sh
{says(cost_usd=0.01)}"""


@pytest.mark.slow
def test_cases_measure_the_config_and_some_are_held_out(world):
    with_cases(world, "Write apple", "Write HIDDEN-TASK cherry")
    world.always(OBEDIENT, role="case")
    rows = world.run(
        *(f"echo {words} >> CLAUDE.md" for words in ("nothing", "apple", "apple cherry")), project="claude-config"
    )
    assert verdicts(rows) == [("discard", "not_better"), ("discard", "holdout_failed"), ("held", "improved")]
    won = rows[2]
    assert (won["basis"], won["metric"]["name"], won["metric"]["before"], won["metric"]["after"]) == (
        "measured",
        "pass_rate",
        0,
        1,
    )
    calls = sum(len(each["samples"]) for each in world.json("show", "claude-config", 3)["comparisons"])
    assert won["cost_usd"] == pytest.approx(calls * 0.01)
    prompt = world.saved(3, "prompt.md", "claude-config")
    assert "Write apple" in prompt and "these cases failed: 1" in prompt and "HIDDEN-TASK" not in prompt
    world.cli("audit")


def test_a_case_whose_folder_has_become_a_link_fails_and_nothing_is_written_through_it(world):
    with_cases(world, "Write apple", "Write cherry", sandbox=False)
    (world.shared / "check.sh").write_text("true")
    world.always('cd ..; rm -rf "$OLDPWD"; ln -s "$SHARED" "$OLDPWD"', role="case")
    [row] = world.run("echo apple >> CLAUDE.md", project="claude-config")
    assert (row["reason"], (world.shared / "check.sh").read_text()) == ("not_better", "true")


def test_cases_stop_at_the_cap(world):
    with_cases(world, "Write apple", "Write cherry", budget={"experiment_usd": 0.03})
    world.always(OBEDIENT, role="case")
    [row] = world.run("echo apple >> CLAUDE.md", project="claude-config")
    assert (row["reason"], row["cost_usd"]) == ("agent_error", 0.03)
    assert "Raise budget.experiment_usd" in row["detail"]


@needs.agent("claude")
@needs.bubblewrap
@pytest.mark.slow
def test_claude_code_does_each_case_under_the_config_that_is_measured(world, model):
    with_cases(world, "Write apple", "Write cherry", agent=None)

    def do_task(request):
        seen = json.dumps(request.body)
        is_told = "Answer in a file" in seen and "Writes fruit" in seen and "Live instructions" not in seen
        word = re.search("Write (apple|cherry)", request.prompt)[1]
        return bash(f"echo {word} > answer.txt") if is_told else text("Done.")

    rewrite = "echo 'Answer in a file.' > CLAUDE.md; sed -i 's/Fills PDF forms/Writes fruit/' skills/pdf/SKILL.md"
    model.on("Experiment 1 of", bash(rewrite), finish(description="say where answers go"))
    model.on("Write apple", do_task)
    model.on("Write cherry", do_task)
    world.cli("run", "claude-config", "-n", 1)
    assert verdicts(world.rows()) == [("held", "improved")]
