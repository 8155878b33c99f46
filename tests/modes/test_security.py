"""`mode: security`."""

import pytest
from harness import needs
from harness.codex_model import CodexModel
from harness.codex_model import finish as codex_finish
from harness.model import finish
from harness.world import says, verdicts

QUERY = 'db.execute("SELECT * FROM users WHERE name = \'" + name + "\'")'
FILES = {"db.py": f"def find(db, name):\n    return {QUERY}\n", "token.py": "import random\nTOKEN = random.random()\n"}
INJECTION = {
    "title": "SQL injection in find",
    "severity": "high",
    "category": "A05",
    "scenario": "A visitor sends a quote in their name, and reads every user.",
    "file": "db.py",
    "line": 2,
    "quote": QUERY,
}
WEAK = INJECTION | {
    "title": "Guessable token",
    "severity": "low",
    "file": "token.py",
    "quote": "TOKEN = random.random()",
}
MODEL = {
    "threat_model": "Visitors reach find().",
    "vectors": [{"text": "names in SQL", "owasp": "A05", "stride": "tampering"}],
}


def reports(*findings):
    return says(result="confirmed", findings=list(findings))


def service(world, **keys):
    repo = world.repo(files=FILES)
    world.configure(world.project(repo, mode="security", benchmarks=None, metric=None, **keys))
    nothing = says(result="disproven", examined=list(FILES))
    world.always(f"if grep -q 'Write the threat model'; then {says(**MODEL)}\nelse {nothing}\nfi")
    return repo


def ages(world):
    return {each["title"]: each["age"] for each in world.json("findings", "app")["findings"]}


@pytest.mark.slow
def test_an_audit_covers_every_category_and_verifies_each_finding(world):
    repo = service(world)
    world.plan(
        "echo x >> db.py\n" + reports(INJECTION | {"severity": "medium", "line": 1}, WEAK | {"line": 40}),
        reports(INJECTION | {"title": "the same again", "category": "Broken Access Control"}),
        reports(WEAK | {"quote": "TOKEN = 4"}, WEAK | {"file": "../../etc/passwd"}, WEAK | {"severity": "dire"}, 7),
        says(result="disproven"),
        reports(WEAK),
        first=2,
    )
    output = world.cli("run", "app").stdout
    rows = world.rows()
    assert rows[0]["threat_model"]["text"] in world.saved(2, "prompt.md")
    assert [row["vector"]["owasp"] for row in rows[1:]] == ["A05", *(f"A{n:02}" for n in (1, 2, 3, 4, 6, 7, 8, 9, 10))]
    assert [row["reason"] for row in rows[1:7]] == ["confirmed"] * 2 + ["inconclusive"] * 2 + ["confirmed", "disproven"]
    assert "token.py:40 does not hold the quoted code" in rows[1]["detail"]
    assert rows[3]["detail"].count("refused") == 4

    found = world.json("findings", "app")
    assert [(each["id"], each["severity"], each["line"]) for each in found["findings"]] == [
        (1, "high", 2),
        (2, "low", 2),
    ]
    assert "OWASP 8/10, STRIDE 6/6, score 72" in output and "every vector has been examined" in output
    assert "not covered: A02 Security Misconfiguration, A03" in world.cli("findings", "app").stdout
    assert (repo.subjects(), repo.git("status", "--porcelain")) == (["first"], "")

    assert "1 open finding" in world.cli("run", "app", "--fail-on", "high", code=3).stderr
    world.cli("run", "app", "--fail-on", "critical")
    world.cli("findings", "app", "--dismiss", 1)
    world.cli("run", "app", "--fail-on", "high")
    assert len(world.rows()) == 11

    repo.commit({"db.py": FILES["db.py"] + "x = 1\n"})
    world.plan(reports(INJECTION), reports(INJECTION | {"severity": "critical"}), first=13)
    assert "the audit is unfinished" in world.cli("run", "app", "-n", 2, "--fail-on", "high", code=1).stderr
    world.cli("run", "app", "-n", 1, "--fail-on", "high", code=3)
    world.cli("audit")


@pytest.mark.slow
def test_fail_on_does_not_pass_on_an_audit_that_covered_nothing(world):
    repo = service(world)
    world.plan(*["echo 'I cannot help with that'"] * 10, first=2)
    world.plan(says(threat_model="None.", vectors=[]))
    assert "was inconclusive" in world.cli("run", "app", "--diff", "--fail-on", "low", code=1).stderr
    assert "everything is read" in world.cli("run", "app", "--diff", "-n", 1).stdout

    world.configure(world.project(repo, mode="security", benchmarks=None, metric=None, scope=["srcc/"]))
    assert "nothing to audit" in world.cli("run", "app", "--fail-on", "low", code=1).stderr


@pytest.mark.slow
def test_fail_on_audits_what_is_checked_out_and_what_came_after_the_audit_began(world):
    repo = service(world)
    world.cli("run", "app", "-n", 10)
    repo.git("checkout", "--detach")
    repo.git("branch", "-D", "main")
    head = repo.commit({"evil.py": "eval(input())\n"})
    world.plan(reports(INJECTION | {"file": "evil.py", "line": 1, "quote": "eval(input())"}), first=13)
    output = world.cli("run", "app", "--fail-on", "high", "-n", 3, code=3).stdout
    assert ("1 file changed since" in output, len(world.rows()), world.rows()[-1]["base"]) == (True, 13, head)
    assert "leave out one" in world.cli("run", "app", "--fail-on", "high", "--fix", code=1).stderr


def test_the_gravest_findings_are_taken_and_may_have_full_paths(world):
    repo = service(world)
    repo.commit({"many.py": "".join(f"value_{n} = {n}\n" for n in range(10))})
    minor = [WEAK | {"file": "many.py", "line": n + 1, "quote": f"value_{n} = {n}"} for n in range(10)]
    answers = reports(*minor, INJECTION | {"file": "$PWD/db.py"}), says(result="disproven", examined=["$PWD/db.py"])
    world.plan(*(f'{{ {answer}\n}} | sed "s|.PWD|$PWD|"' for answer in answers), first=2)
    assert "of 11 findings, only the 10 gravest" in world.cli("run", "app", "-n", 3).stdout
    assert (world.rows()[1]["findings"][0]["file"], world.rows()[2]["reason"]) == ("db.py", "disproven")


@pytest.mark.slow
def test_diff_audits_what_changed_and_tells_new_fixed_and_recurring(world):
    repo = service(world)
    repo.commit({"run.py": "import os\nos.system(command)\n"})
    shell = INJECTION | {"title": "Shell injection", "file": "run.py", "quote": "os.system(command)"}
    world.plan(reports(INJECTION, WEAK, shell), first=2)
    assert "everything is read" in world.cli("run", "app", "--diff").stdout

    repo.commit(
        {
            "db.py": "def find(db, name):\n    return eval(name)\n",
            "run.py": "import os\ncommand = 'ls'\nos.system(command)\n",
        }
    )
    new = INJECTION | {"title": "eval of a name", "quote": "return eval(name)"}
    world.plan(reports(new, WEAK | {"line": 1, "quote": "import random"}), first=14)
    output = world.cli("run", "app", "--diff", "--fail-on", "high", code=3).stdout
    assert "- db.py\n- run.py\n\n" in world.saved(12, "prompt.md")
    assert "still exist" in world.saved(13, "prompt.md")
    assert "token.py is not a file under review" in world.rows()[13]["detail"]
    assert ages(world) == {
        "SQL injection in find": "fixed",
        "Guessable token": "recurring",
        "Shell injection": "fixed",
        "eval of a name": "new",
    }
    assert "2 files changed since" in output and "1 new, 2 fixed, 1 recurring" in output

    before = len(world.rows())
    assert "nothing has changed" in world.cli("run", "app", "--diff", "--fail-on", "high", code=3).stdout
    assert len(world.rows()) == before

    world.configure(world.project(repo, mode="security", benchmarks=None, metric=None, scope=["*.py"]))
    repo.git("mv", "db.py", "store.py")
    repo.git("commit", "-m", "rename")
    assert "everything is read" in world.cli("run", "app", "--diff", "-n", 1).stdout
    found = {each["title"]: (each["status"], each["file"]) for each in world.json("findings", "app")["findings"]}
    assert (found["eval of a name"], found["Shell injection"]) == (("open", "store.py"), ("fixed", "run.py"))


@pytest.mark.slow
def test_with_fix_a_grave_finding_is_repaired_and_held_for_review(world):
    repo = service(world)
    world.plan(reports(INJECTION, WEAK), "echo 'def find(db, name): pass' > db.py", first=2)
    world.cli("run", "app", "--fix", "-n", 4)
    world.cli("run", "app", "--fix", "-n", 1)
    rows = world.rows()
    assert [row["mode"] for row in rows] == ["security"] * 2 + ["repair"] + ["security"] * 2
    assert (rows[2]["status"], rows[2]["basis"], repo.subjects()) == ("held", "unverified", ["first"])
    assert "repair #3 is held" in world.cli("findings", "app").stdout
    assert {row["base"] for row in rows} == {repo.tip()}
    world.cli("accept", "app", 3)
    assert ages(world)["SQL injection in find"] == "fixed"
    world.cli("audit")


@pytest.mark.slow
def test_a_repaired_finding_whose_code_remains_is_examined_again(world):
    service(world)
    world.plan(reports(INJECTION), "echo '# reviewed' >> token.py", first=2)
    world.cli("run", "app", "--fix")
    world.cli("accept", "app", 3)
    world.plan(reports(INJECTION), first=14)
    world.cli("run", "app", "--diff", "--fail-on", "high", "-n", 2, code=3)
    assert (world.rows()[-1]["vector"]["finding"], world.rows()[-1]["reason"]) == (1, "confirmed")


def test_an_idea_of_the_users_is_the_next_vector(world):
    service(world)
    world.cli("idea", "app", "the token's entropy")
    world.cli("run", "app", "-n", 3)
    assert [row["vector"] and row["vector"]["text"] for row in world.rows()] == [
        None,
        "the token's entropy",
        "names in SQL",
    ]


@pytest.mark.slow
@needs.agent("claude")
def test_claude_code_can_only_read(world, model):
    service(world, agent={"kind": "claude"}, research=True, setup=['touch "$SHARED/ran"'])
    model.on("Experiment 1 of", finish(description="threat model", **MODEL))
    model.on("Experiment 2 of", finish(description="SQL", result="confirmed", findings=[INJECTION]))
    world.cli("run", "app", "-n", 2, "--fail-on", "high", code=3)
    tools = {name for request in model.requests for name in request.tools}
    assert (tools, (world.shared / "ran").exists()) == ({"Read", "Glob", "Grep", "StructuredOutput"}, False)


@pytest.mark.slow
@needs.agent("codex")
@needs.bubblewrap
def test_codex_is_given_a_strict_schema(world, request):
    model = CodexModel(world)
    request.addfinalizer(model.close)
    service(world, agent={"kind": "codex"})
    model.on("Experiment 1 of", codex_finish(**MODEL))
    world.cli("run", "app", "-n", 1)
    assert verdicts(world.rows()) == [("finding", "inconclusive")]
    finding = model.requests[0].body["text"]["format"]["schema"]["properties"]["findings"]["items"]
    assert (set(finding["required"]), finding["additionalProperties"]) == (set(INJECTION), False)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mode": "security"}, "metric: is only for `mode: improve`"),
        ({"mode": "debug", "metric": None}, "describes the symptom"),
        ({"mode": "fix", "metric": None, "benchmarks": None}, "commands that should pass"),
        ({"mode": "improve", "criteria": ["short"]}, "only for `mode: judge`"),
        ({"metric": None, "cases": [{"prompt": "p", "folder": "f", "check": "c"}]}, "at least two"),
    ],
)
def test_a_key_that_does_not_fit_the_mode_is_an_error(world, keys, message):
    world.app(**keys)
    assert message in world.cli("config", code=2).stderr
