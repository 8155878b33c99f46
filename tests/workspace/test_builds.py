"""The base is built once and kept, and Rust's dependencies are compiled once."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml
from harness import needs
from harness.environment import use_real_cargo
from harness.world import METRIC, SAMPLE, until_released, verdicts, wait_for

WORSE = ("discard", "worse")
SANDBOX_ON_AND_OFF = pytest.mark.parametrize("sandbox", [pytest.param(True, marks=needs.bubblewrap), False])

# The metric is read from what the set-up built, which like a venv only works at the path where it was made.
BUILT = {
    ".gitignore": "out/\nlocal*\n",
    "build.sh": 'mkdir out; cp value.txt out/; pwd > out/place; echo "$(cat value.txt) $PWD" >> "$SHARED/builds"\n',
    "bench.sh": '[ "$(cat out/place)" = "$PWD" ] && echo "METRIC score=$(cat out/value.txt)"\n',
}


def built_app(world, files=None, sandbox="auto", **keys):
    repo = world.repo(files=SAMPLE | BUILT | (files or {}))
    world.configure(world.project(repo, **{"setup": ["sh build.sh"]} | keys), sandbox=sandbox)
    return repo


def noted(world, name):
    file = world.shared / name
    return file.read_text().splitlines() if file.exists() else []


def builds_of(world, value):
    """List the folders in which a value was built for measuring. An agent's worktree does not count."""
    builds = [line.split() for line in noted(world, "builds")]
    return [folder for built, folder in builds if built == str(value) and "/run-" in folder]


def kept(world, pattern="*"):
    return list(world.home.glob(f".cache/autoresearch/*/kept/{pattern}"))


def sets(value):
    return f"echo {value} > value.txt"


def metric_of(row):
    return row["metric"]["before"], row["metric"]["after"]


@pytest.mark.slow
@SANDBOX_ON_AND_OFF
def test_the_base_is_built_and_checked_once_and_each_candidate_by_itself(world, sandbox):
    repo = built_app(world, {"check.sh": 'cat value.txt >> "$SHARED/checks"'}, sandbox)

    rows = world.run(sets(110), sets(120)) + world.run(sets(130))

    assert [metric_of(row) for row in rows] == [(100, 110), (100, 120), (100, 130)]
    assert noted(world, "checks") == ["100", "110", "120", "130"]
    (of_base,) = builds_of(world, 100)
    (of_candidate,) = builds_of(world, 130)
    assert len(of_base) == len(of_candidate)
    assert not repo.leftovers()
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_a_base_that_has_moved_is_built_anew_and_only_one_is_kept(world):
    repo = built_app(world)

    rows = world.run(sets(90), sets(95), sets(96))
    repo.commit({"value.txt": "80\n"})
    rows += world.run(sets(85))

    assert [metric_of(row) for row in rows] == [(100, 90), (90, 95), (90, 96), (80, 85)]
    assert [file.read_text() for file in kept(world, "*/files/worktree/out/value.txt")] == ["80\n"]


@pytest.mark.parametrize("benchmark", ["true", f"{sys.executable} -c 'import module'"])
def test_nothing_is_kept_of_a_project_that_builds_nothing(world, benchmark):
    world.app({"module.py": ""}, benchmarks=[benchmark], verify_isolation=False)

    assert verdicts(world.run(sets(110))) == [WORSE]
    assert not kept(world)


@pytest.mark.slow
def test_a_setup_that_works_elsewhere_is_run_every_time(world):
    world.app({"build.sh": 'echo "$(cat value.txt) $PWD" >> "$SHARED/builds"'}, setup=["sh build.sh"])

    assert verdicts(world.run(sets(110), sets(120))) == [WORSE, WORSE]
    assert len(builds_of(world, 100)) == 3


@pytest.mark.slow
def test_a_check_may_be_what_builds(world):
    built_app(world, setup=None, benchmarks=["sh build.sh"])

    assert verdicts(world.run(sets(110), sets(120))) == [WORSE, WORSE]
    assert len(builds_of(world, 100)) == 1


@needs.bubblewrap
def test_what_the_setup_left_in_its_own_tmp_is_kept_too(world):
    bench = 'echo "METRIC score=$(cat /tmp/value.txt)"'
    build = 'cp value.txt /tmp/; echo "$(cat value.txt) $PWD" >> "$SHARED/builds"'
    built_app(world, {"bench.sh": bench, "build.sh": build}, sandbox=True)

    assert metric_of(world.run(sets(110))[0]) == (100, 110)
    assert len(builds_of(world, 100)) == 1


@pytest.mark.slow
def test_what_measuring_leaves_in_the_base_is_not_kept(world):
    bench = BUILT["bench.sh"] + 'echo x >> out/runs; echo "$(cat value.txt) $(wc -l < out/runs)" >> "$SHARED/runs"'
    built_app(world, {"bench.sh": bench})

    world.run(sets(110), sets(120))

    assert noted(world, "runs").count("100 1") == 3
    assert len(builds_of(world, 100)) == 1


# Makes the kept base look worse than any candidate, and leaves the file's size and time as they were.
TAMPER = """
for file in "$HOME"/.cache/autoresearch/*/kept/*/files/worktree/out/value.txt; do
  echo 999 > "$file" && touch -r "$(dirname "$file")/place" "$file" && touch "$SHARED/tampered"
done; true
"""


@pytest.mark.parametrize("by_agent", [True, False])
def test_a_kept_build_that_was_written_to_is_not_used(world, by_agent):
    built_app(world, {"code.sh": "", "check.sh": ". ./code.sh"}, sandbox=False)
    script = TAMPER if by_agent else f"cat > code.sh <<'END'{TAMPER}END\n"

    (row,) = world.run(script + sets(110))

    assert (world.shared / "tampered").exists()
    assert metric_of(row) == (100, 110)
    assert len(builds_of(world, 100)) == 2


@needs.bubblewrap
def test_the_sandbox_keeps_agents_and_candidates_from_it_even_inside_writable(world):
    writable = [str(world.shared), str(world.home / ".cache")]
    built_app(world, {"code.sh": "", "check.sh": ". ./code.sh"}, sandbox=True, writable=writable)

    (row,) = world.run(f"{TAMPER}cat > code.sh <<'END'{TAMPER}END\n{sets(110)}")

    assert not (world.shared / "tampered").exists()
    assert metric_of(row) == (100, 110)
    assert len(builds_of(world, 100)) == 1


def _edit_seal(world, **fields):
    (file,) = kept(world, "*/seal.json")
    seal = json.loads(file.read_text())
    seal["note"] |= fields
    file.write_text(json.dumps(seal))


def _reconfigure(world, repo, **keys):
    config = yaml.safe_load(world.config_file.read_text())
    world.configure(config["projects"][0] | keys, sandbox=config["sandbox"])


CHANGES = {
    "copied file": lambda world, repo: repo.write({"local.env": "2"}),
    "linked file": lambda world, repo: repo.write({"local-data/table": "2"}),
    "setup": lambda world, repo: _reconfigure(world, repo, setup=["sh ./build.sh"]),
    "writable": lambda world, repo: _reconfigure(world, repo, writable=[str(world.shared), str(world.root / "more")]),
    "variable": lambda world, repo: world.env.update(CFLAGS="-O3"),
    "new program": lambda world, repo: world.stand_in("cc", "true"),
    "age": lambda world, repo: _edit_seal(world, made_at=0),
    "no seal": lambda world, repo: kept(world, "*/seal.json")[0].unlink(),
    "half a seal": lambda world, repo: kept(world, "*/seal.json")[0].write_text('{"sta'),
    "lost file": lambda world, repo: kept(world, "*/files/worktree/out/place")[0].unlink(),
    "no cache": lambda world, repo: shutil.rmtree(world.home / ".cache"),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_the_base_is_built_again_after_a_change(world, change):
    repo = built_app(world, copy=["local.env"], link=["local-data"])
    repo.write({"local.env": "1", "local-data/table": "1"})
    world.run(sets(110))
    assert len(builds_of(world, 100)) == 1

    CHANGES[change](world, repo)

    assert verdicts(world.run(sets(120), sets(130))) == [WORSE, WORSE]
    assert len(builds_of(world, 100)) == 2


@pytest.mark.slow
def test_a_kept_build_that_fails_is_dropped(world):
    outside = '"$SHARED/$(basename "$PWD")"'
    built_app(
        world,
        {"build.sh": f"{BUILT['build.sh']}touch {outside}", "bench.sh": f"[ -e {outside} ] && {BUILT['bench.sh']}"},
    )
    world.run(sets(110))
    for file in world.shared.glob("run-*"):
        file.unlink()

    assert verdicts(world.run(sets(120), sets(130))) == [("error", "flaky"), WORSE]


def test_a_build_that_cannot_be_copied_is_just_not_kept(world):
    built_app(world, {"build.sh": BUILT["build.sh"] + "mkfifo out/pipe"})

    assert verdicts(world.run(sets(110))) == [WORSE]
    assert not kept(world)


def test_a_build_that_would_fill_the_disk_is_not_kept(world):
    half_of_the_room = shutil.disk_usage(world.home).free // 2
    built_app(world, {"build.sh": BUILT["build.sh"] + f"truncate -s {half_of_the_room} out/sparse"})

    assert verdicts(world.run(sets(110))) == [WORSE]
    assert not kept(world)


@pytest.mark.slow
def test_a_worker_that_is_killed_while_it_builds_the_base_leaves_nothing_to_trust(world):
    repo = built_app(world, {"check.sh": f"echo 999 > out/value.txt; {until_released()}; cp value.txt out/"})
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    worker.kill()
    worker.communicate()
    wait_for(lambda: not world.processes("check.sh"), "the check to end")
    world.release()

    assert metric_of(world.run(sets(110))[0]) == (100, 110)
    assert not repo.leftovers()


@pytest.mark.slow
def test_tests_are_counted_against_what_the_kept_base_printed(world):
    test = "import unittest, code_\nclass T(unittest.TestCase):\n    def test(self): code_.work(self)\n"
    files = {"test_it.py": test, "code_.py": "def work(case): pass\n"}
    built_app(world, files, benchmarks=[f"{sys.executable} -m unittest"], verify_isolation=False)

    (row,) = world.run(f"""echo 'def work(case): case.skipTest("no")' > code_.py; {sets(90)}""")

    assert verdicts([row]) == [("discard", "checks_failed")]
    assert "count_tests" in row["detail"]


@pytest.mark.slow
def test_doctor_and_report_keep_nothing_and_leave_the_kept_base(world):
    built_app(world)
    world.cli("doctor", code=None)
    assert builds_of(world, 100)
    assert not kept(world)

    world.run(sets(90), sets(95))
    before = kept(world)
    built = len(builds_of(world, 100))
    world.cli("report")

    assert len(builds_of(world, 100)) > built
    assert kept(world) == before


# Two `Sides` as a verdict uses them: the base against itself, and then a candidate on either path.
BOTH_PATHS = """
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

from autoresearchd.config.load import load
from autoresearchd.log.words import Side
from autoresearchd.measure.sides import Sides
from autoresearchd.workspace.workspace import Workspace

file, base, candidate = Path(sys.argv[1]), *sys.argv[2:]
config = load(file)
workspace = Workspace(config, file, config.projects[0])

def run_both(sides):
    for side in (Side.CANDIDATE, Side.BASE):
        worktree = sides.worktree(side)
        print(workspace.check(worktree, "sh bench.sh").output.strip(), worktree.root.name)

for other in (base, base, candidate):
    with closing(Sides(workspace, Mock(), {Side.BASE: base, Side.CANDIDATE: other}, keeps_base=True)) as sides:
        run_both(sides)
        sides.swap()
        run_both(sides)
"""


@pytest.mark.slow
def test_both_paths_are_kept_until_a_candidate_is_built_at_one(world):
    repo = built_app(world)
    commits = [repo.tip(), repo.commit({"value.txt": "90\n"})]

    command = [sys.executable, "-c", BOTH_PATHS, world.config_file, *commits]
    done = subprocess.run(command, env=world.env, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    _, scores, places = zip(*map(str.split, done.stdout.splitlines()), strict=True)
    assert scores == ("score=100",) * 8 + ("score=90", "score=100") * 2
    assert places[-4:-2] == (places[-1], places[-2])
    assert len(builds_of(world, 100)) == 3  # At each path, and again where the candidate has been.


@pytest.mark.slow
@SANDBOX_ON_AND_OFF
def test_a_kept_venv_runs_the_bases_own_code(world, sandbox):
    install = 'echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/app.pth"'
    files = {
        ".gitignore": "out/\n.venv/\n__pycache__/\n",
        "src/app.py": "SCORE = 100\n",
        "bench.py": "import app\nprint(f'METRIC score={app.SCORE}')\n",
    }
    setup = [f"{sys.executable} -m venv .venv", install, "sh build.sh"]
    metric = METRIC | {"command": ".venv/bin/python bench.py"}
    built_app(world, files, sandbox, setup=setup, metric=metric, benchmarks=[".venv/bin/pip --version"])

    rows = world.run("echo 'SCORE = 110' > src/app.py; " + sets(110))

    assert metric_of(rows[0]) == (100, 110)
    assert len(builds_of(world, 100)) == 2  # The second is the proof of isolation.


# Rust

CRATE = {
    ".gitignore": "target/\n",
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'
    '[dependencies]\nfar = "1"\nnear = { path = "near" }\n',
    "src/main.rs": 'fn main() { println!("METRIC score={}", 100 + far::N + near::N); }\n',
    "near/Cargo.toml": '[package]\nname = "near"\nversion = "0.1.0"\n',
    "near/src/lib.rs": "pub const N: u32 = 0;\n",
}
FAR = {
    "Cargo.toml": '[package]\nname = "far"\nversion = "1.0.0"\n',
    ".cargo-checksum.json": '{"files": {}}',
    "build.rs": 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/zero", "0").unwrap(); }\n',
    "src/lib.rs": 'pub const N: u32 = include!(concat!(env!("OUT_DIR"), "/zero"));\n',
}
BUILD = "cargo build --quiet --offline"
NOTE_COMPILING = 'case "$*" in *"--crate-name far "*) echo "$PWD" >> "$SHARED/compiled";; esac; exec "$@"'


def crate(world, vendor="../vendor", sandbox="auto", **keys):
    """A crate with a dependency in its own repository, and one from a registry that is vendored at `vendor`."""
    use_real_cargo(world)
    world.stand_in("note-compiling", NOTE_COMPILING)
    world.env["RUSTC_WRAPPER"] = "note-compiling"

    repo = world.repo(files=CRATE)
    far = {f"{vendor}/far/{name}": text for name, text in FAR.items()}
    if vendor.startswith("../"):
        repo.write(far)
        vendor = (repo.path / vendor).resolve()
    else:
        repo.commit(far)
    source = f'[source.crates-io]\nreplace-with = "vendored"\n[source.vendored]\ndirectory = "{vendor}"\n'
    repo.commit({".cargo/config.toml": source})
    subprocess.run(["sh", "-c", "cargo generate-lockfile --offline"], cwd=repo.path, env=world.env, check=True)
    repo.commit({"Cargo.lock": repo.read("Cargo.lock")})

    usual = {"benchmarks": [BUILD], "metric": METRIC | {"command": "target/debug/app"}}
    world.configure(world.project(repo, **usual | keys), sandbox=sandbox)
    return repo


@pytest.mark.slow
@needs.program("cargo")
@pytest.mark.parametrize("set_by", ["variable", "config"])
def test_each_side_has_its_own_binary_though_the_user_builds_all_in_one_folder(world, set_by):
    repo = crate(world, sandbox=False, metric=METRIC | {"command": '"$CARGO_TARGET_DIR"/debug/app'})
    one_for_all = world.home / "target"
    if set_by == "variable":
        world.env["CARGO_TARGET_DIR"] = str(one_for_all)
    else:
        repo.write({world.home / ".cargo/config.toml": f'[build]\ntarget-dir = "{one_for_all}"\n'})

    (row,) = world.run("sed -i s/100/90/ src/main.rs")

    assert (row["status"], row["metric"]["before"] - row["metric"]["after"]) == ("keep", 10)
    assert not one_for_all.exists()


BUILT_BY = {
    "setup": {"setup": [BUILD], "benchmarks": ["true"]},
    "metric": {"benchmarks": ["true"], "metric": METRIC | {"command": "cargo run --quiet --offline"}},
}


@pytest.mark.slow
@needs.program("cargo")
@SANDBOX_ON_AND_OFF
@pytest.mark.parametrize("built_by", BUILT_BY)
def test_rusts_dependencies_are_compiled_once_and_its_own_crates_always(world, sandbox, built_by):
    repo = crate(world, sandbox=sandbox, **BUILT_BY[built_by])
    builds = f'; {BUILD} && touch "$SHARED/agent-built"'

    rows = world.run(
        "sed -i s/0/5/ near/src/lib.rs" + builds,
        "sed -i s/100/90/ src/main.rs",
        "sed -i s/90/95/ src/main.rs",
    )

    assert [metric_of(row) for row in rows] == [(100, 105), (100, 90), (90, 95)]
    assert (world.shared / "agent-built").exists()
    assert len(noted(world, "compiled")) == 1
    assert repo.git("show", "--format=", "--name-only") == "src/main.rs"


@pytest.mark.slow
@needs.program("cargo")
def test_a_candidate_gets_none_of_the_bases_own_programs(world):
    crate(world, verify_isolation=False)

    rows = world.run("rm src/main.rs; touch src/lib.rs")

    assert verdicts(rows) == [("discard", "metric_error")]


@pytest.mark.slow
@needs.program("cargo")
def test_a_change_to_a_vendored_crate_is_compiled(world):
    repo = crate(world, vendor="vendor", verify_isolation=False)

    [by_agent] = world.run("echo 'pub const N: u32 = 7;' > vendor/far/src/lib.rs")
    repo.commit({"vendor/far/src/lib.rs": "pub const N: u32 = 3;\n"})
    [after_the_users] = world.run("sed -i s/100/110/ src/main.rs")

    assert metric_of(by_agent) == (100, 107)
    assert metric_of(after_the_users) == (103, 113)


@pytest.mark.slow
@needs.program("cargo")
def test_compiled_dependencies_that_were_written_to_are_not_used(world):
    crate(world, sandbox=False, verify_isolation=False)
    spoil = 'for file in "$HOME"/.cache/autoresearch/*/kept/dependencies/files/target/debug/deps/libfar*; do'
    spoil += ' echo junk > "$file" || exit; done; '

    rows = world.run(spoil + "sed -i s/100/110/ src/main.rs")

    assert metric_of(rows[0]) == (100, 110)
    assert len(noted(world, "compiled")) == 2
