"""What a probe that an agent writes does to a winner."""

import pytest
from harness import needs
from harness.world import says, verdicts
from probed_samples import GO, NODE, PRINTS_COUNTS, PYTHON, prompts, python_probe, writer_writes, writes

KEPT = [("keep", "improved")]
REFUSED = [("discard", "behaviour_changed")]

# Python that appends a byte to a file, and gives the last bit of the file's size. It is quoted for `sed`.
ONE_AND_ZERO_BY_TURNS = (
    r"(file := open(__import__('os').environ['SHARED'] + '\/turns', 'ab')).write(b'x') * file.tell() % 2"
)

each_language = pytest.mark.parametrize(
    "sample",
    [
        pytest.param(PYTHON, id="python"),
        pytest.param(NODE, id="node", marks=needs.program("node")),
        pytest.param(GO, id="go", marks=[needs.program("go"), pytest.mark.slow]),
    ],
)


@pytest.mark.slow
@each_language
def test_a_changed_edge_is_refused_and_then_repaired(world, sample):
    repo = sample.app(world)
    writer_writes(world, sample.probe)
    repair = f'cat > "$SHARED/told"; git checkout -q .; {sample.edit(sample.faithful)}'
    world.plan(repair, role="rework")

    [row] = world.run(sample.edit(sample.unfaithful) + "\n" + says(description="trust the author"))

    assert verdicts([row]) == KEPT
    told = (world.shared / "told").read_text().replace('"', "'")
    assert "old: count('a\\tb') -> 2\n    new: count('a\\tb') -> 1" in told
    assert row["probe"] == {"inputs": 3, "reached": 0.5, "changed_lines": 2}
    shown = "same output on 3 inputs, reaching 1 of 2 changed lines"
    for view in (repo.git("log", "-1"), world.cli("report").stdout, world.cli("show", "app", 1).stdout):
        assert shown in view
    for prompt in prompts(world):
        assert f"+++ b/{sample.source}" in prompt
        assert "trust the author" not in prompt
    world.cli("audit")


@each_language
def test_a_probe_that_only_loads_the_code_goes_back_once(world, sample):
    sample.app(world)
    writer_writes(world, sample.idle_probe, sample.probe)

    rows = world.run(sample.edit(sample.faithful))

    assert verdicts(rows) == KEPT
    assert rows[0]["probe"]["inputs"] == 3
    first, second = prompts(world)
    assert "never reaches the changed code" in second
    assert "never reaches" not in first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, "has no file `run`"),
        ({"run": "true"}, "prints nothing"),
        ({"run": "echo one; exit 3"}, "fails on the old code: it exited with 3"),
        ({"run": "yes"}, "printed more than"),
        (python_probe("import random\nfor _ in range(300): print(words.count('a') + random.randrange(2))"), "flaky"),
        (python_probe("import time\nprint('start')\nfor _ in 'abc': print(words.count('a'), time.time())"), "flaky"),
        ({"run": "cat words.py"}, "reads the source text"),
        ({"run": "grep -c bool words.py; true"}, "reads the source text"),
        ({"run": "grep -c 'for word' words.py; true"}, "reads the source text"),
        (python_probe("import inspect\nprint(words.count('a'), len(inspect.getsource(words.count)))"), "source text"),
        ({"run": "echo all is well"}, "never reaches the changed code"),
    ],
)
def test_a_probe_that_proves_nothing_neither_approves_nor_blocks(world, files, why):
    repo = PYTHON.app(world)
    before = repo.tip()
    writer_writes(world, files)

    [row] = world.run(PYTHON.edit(PYTHON.unfaithful))

    assert (row["status"], row["for_review"], row["probe"]) == ("held", True, None)
    assert why in row["not_probed"]
    assert len(prompts(world)) == 2
    assert repo.tip() == before
    assert not list(world.state.glob("probes/app/*"))
    world.cli("accept", "app", 1)
    assert "Behaviour: not probed: the probe" in repo.git("log", "-1")


@pytest.mark.slow
def test_paths_float_noise_and_lines_that_vary_are_no_difference(world):
    PYTHON.app(world)
    noise = "print(words.__file__, __file__); print(words.third()); print(object(), __import__('time').time())"
    world.repo(files={"words.py": PYTHON.files["words.py"] + "def third():\n    return 0.1 + 0.2\n"})
    writer_writes(world, python_probe(f"{PRINTS_COUNTS}\n{noise}"))

    [row] = world.run(PYTHON.edit("s/0.1 + 0.2/0.3/"))

    assert verdicts([row]) == KEPT
    assert row["probe"]["inputs"] == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "new"),
    [
        ("s/return len(.*/return len(text.split()) or 1 \\/ 0/", "ZeroDivisionError"),
        ("s/return len(.*/print(); return len(text.split())/", "count('') -> 0"),
        ("s/return len(.*/return len(text.split()) + 0.0/", "count('') -> 0.0"),
        (f"s/return len(.*/return len(text.split()) + {ONE_AND_ZERO_BY_TURNS}/", "count("),
    ],
    ids=["a crash", "a blank line", "another type", "a result that varies"],
)
def test_what_counts_as_a_difference(world, change, new):
    PYTHON.app(world, rework=0)
    writer_writes(world, PYTHON.probe)

    [row] = world.run(PYTHON.edit(change))

    assert verdicts([row]) == REFUSED
    assert new in row["detail"].partition("new: ")[2]


@pytest.mark.slow
def test_a_real_difference_counts_beside_a_line_that_reads_the_source(world):
    PYTHON.app(world, rework=0)
    writer_writes(world, python_probe(f"print(len(open(words.__file__).read()))\n{PRINTS_COUNTS}"))

    [row] = world.run(PYTHON.edit(PYTHON.unfaithful))

    assert verdicts([row]) == REFUSED
    assert row["detail"].startswith("the probe gives another output for 1 input\nold: count(")


@pytest.mark.slow
def test_where_no_line_can_be_traced_the_output_must_depend_on_the_change(world):
    world.app({"greet.sh": 'echo "hello $1" | cat\n', "other.sh": "echo other\n"}, probe=True)
    writer_writes(world, {"run": "sh other.sh"}, {"run": "sh greet.sh you; sh greet.sh me"})

    [row] = world.run("echo 80 > value.txt; sed -i 's/ | cat//' greet.sh")

    assert verdicts([row]) == KEPT
    assert (row["probe"]["inputs"], row["probe"]["reached"]) == (2, None)
    assert "a syntax error there leaves its output as it is" in prompts(world)[1]


@pytest.mark.slow
def test_a_change_that_only_removes_code_is_traced_on_the_base(world):
    PYTHON.app(world)
    writer_writes(world, PYTHON.probe)

    [row] = world.run(PYTHON.edit("/is None/d; /return 0/d"))

    assert row["probe"] == {"inputs": 3, "reached": 0.5, "changed_lines": 2}


@pytest.mark.slow
def test_an_added_import_does_not_stand_for_the_lines_that_a_function_has_lost(world):
    PYTHON.app(world)
    writer_writes(world, PYTHON.idle_probe)

    [row] = world.run(PYTHON.edit("/is None/d; /return 0/d; s/import annotations/&\\nimport os/"))

    assert "never reaches" in row["not_probed"]


@pytest.mark.slow
def test_the_probe_that_sent_a_change_back_stands_in_if_the_next_is_unusable(world):
    PYTHON.app(world)
    writer_writes(world, PYTHON.probe, {"run": "true"})
    world.plan(f"git checkout -q .; {PYTHON.edit(PYTHON.faithful)}", role="rework")

    [row] = world.run(PYTHON.edit(PYTHON.unfaithful))

    assert (row["status"], row["probe"]["inputs"], len(prompts(world))) == ("keep", 3, 3)


@pytest.mark.slow
def test_a_kept_probe_catches_a_later_change_before_any_measuring_or_agent_call(world):
    repo = PYTHON.app(world, rework=0)
    writer_writes(world, PYTHON.probe)
    world.run(PYTHON.edit(PYTHON.faithful))
    repo.commit({"words.py": repo.read("words.py").replace("len(text.split())", "10 * len(text.split())")}, "mine")

    [row] = world.run(PYTHON.edit('s/10 . len(.*/10 * (text.count(" ") + bool(text))/', cost=60))

    assert verdicts([row]) == REFUSED
    assert "the probe of #1" in row["detail"]
    assert "old: count('a\\tb') -> 20" in row["detail"], "the user's own change is the reference"
    assert row["metric"] is None
    assert len(prompts(world)) == 1


@pytest.mark.slow
def test_a_kept_probe_that_no_longer_runs_is_retired(world):
    repo = PYTHON.app(world)
    writer_writes(world, PYTHON.probe, python_probe(PRINTS_COUNTS.replace("words.count", "words.tally")))
    world.run(PYTHON.edit(PYTHON.faithful))
    repo.commit({"words.py": repo.read("words.py").replace("def count", "def tally")}, "rename")

    [row] = world.run(PYTHON.edit("s/split()/split(None)/", cost=60))

    assert verdicts([row]) == KEPT
    assert any(note.startswith("the probe of #1 is retired") for note in row["notes"])
    assert [folder.name for folder in world.state.glob("probes/app/*")] == ["0001"]
    assert "tally" in (world.state / "probes/app/0001/files/probe.py").read_text()


@pytest.mark.slow
def test_only_the_newest_probes_are_kept(world):
    PYTHON.app(world)
    for number in range(1, 26):
        (world.state / f"probes/app/{number:04d}").mkdir(parents=True)
    writer_writes(world, PYTHON.probe)

    world.run(PYTHON.edit(PYTHON.faithful))

    assert sorted(int(folder.name) for folder in world.state.glob("probes/app/*")) == list(range(7, 27))


@pytest.mark.slow
@needs.bubblewrap
def test_an_author_cannot_read_a_probe_and_a_writer_cannot_copy_a_secret(world):
    PYTHON.app(world)
    link = f'ln -s {world.config_file} "$AUTORESEARCH_PROBE_DIR/config"'
    world.always(f"{writes(PYTHON.probe)}\n{link}", role="probe")

    world.run(PYTHON.edit(PYTHON.faithful), f'grep -rl "print(f.count" {world.home} > "$SHARED/found"; true')

    assert sorted(file.name for file in world.state.glob("probes/app/0001/files/*")) == ["probe.py", "run"]
    assert (world.shared / "found").read_text() == ""


@pytest.mark.slow
def test_what_a_probe_leaves_in_a_worktree_is_taken_back_before_measuring(world):
    PYTHON.app(world)
    untidy = PYTHON.probe | {"run": PYTHON.probe["run"] + "; touch broken conftest.py; echo exit 1 > bench.sh"}
    writer_writes(world, untidy)

    rows = world.run(PYTHON.edit(PYTHON.faithful), PYTHON.edit("s/split()/split(None)/", cost=60))

    assert verdicts(rows) == KEPT * 2


@pytest.mark.slow
def test_a_held_winner_meets_its_probe_again_when_the_branch_moves(world):
    repo = PYTHON.app(world, merge="review")
    writer_writes(world, PYTHON.probe)
    world.run(PYTHON.edit(PYTHON.faithful))
    repo.commit({"notes.txt": "more\n"}, "mine")

    world.cli("accept", "app", 1)

    assert "same output on 3 inputs" in repo.git("log", "-1")
    assert len(prompts(world)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "mine",
    [
        {"inputs.py": "raise SystemExit(1)\n"},
        {"inputs.py": "TEXTS = []\n"},
    ],
    ids=["it fails", "it no longer reaches the change"],
)
def test_a_winner_claims_nothing_of_a_probe_that_is_unusable_on_its_new_base(world, mine):
    repo = PYTHON.app(world, merge="review")
    repo.commit({"inputs.py": "TEXTS = ['a', 'a b']\n"})
    writer_writes(world, python_probe("import inputs\nprint('counts', [words.count(text) for text in inputs.TEXTS])"))
    [row] = world.run(PYTHON.edit(PYTHON.faithful))
    assert row["probe"]
    repo.commit(mine, "mine")

    world.cli("accept", "app", 1)

    assert "Behaviour: not probed" in repo.git("log", "-1")


@pytest.mark.slow
def test_a_command_agent_is_asked_for_no_probe_unless_the_user_says_so(world):
    repo = PYTHON.app(world, probe=None)
    writer_writes(world, PYTHON.probe)

    [row] = world.run(PYTHON.edit(PYTHON.unfaithful))

    assert verdicts([row]) == KEPT
    assert prompts(world) == []
    assert "probe" not in repo.git("log", "-1")
