"""`import`: other tools' logs become hints, and nothing more."""

from pathlib import Path

import pytest
from harness.logs import OTHER_TOOLS, PI, section
from harness.world import SAMPLE, verdicts

KARPATHY = (OTHER_TOOLS / "karpathy.tsv").read_text()

# Of each run: its number, status, value, and the baseline of its segment.
RUNS = {
    "pi.jsonl": [
        (1, "baseline", 120.5, None),
        (2, "keep", 100, 120.5),
        (3, "discard", 131.25, 120.5),
        (4, "crash", None, 120.5),
    ],
    "zcode.jsonl": [
        (1, "baseline", 50, None),
        (2, "no_change", None, 50),
        (1, "baseline", 0.8, None),
        (2, "checks_failed", 0.9, 0.8),
    ],
    "karpathy.tsv": [
        (1, "baseline", 0.9979, None),
        (2, "keep", 0.9932, 0.9979),
        (3, "discard", 1.005, 0.9979),
        (4, "crash", None, 0.9979),
    ],
    "maxsim.tsv": [
        (0, "baseline", 85.2, None),
        (1, "keep", 87.1, 85.2),
        (2, "discard", 86.5, 85.2),
        (3, "crash", None, 85.2),
        (4, "no_change", None, 85.2),
        (5, "checks_failed", None, 85.2),
    ],
}


def imported(world, *fields):
    fields = fields or ("run", "status", "value", "baseline")
    return [tuple(row[name] for name in fields) for row in world.rows("imported")]


@pytest.mark.parametrize(
    ("log", "last"),
    [
        ("pi.jsonl", ("score", "lower", "2026-01-01T00:15:00Z")),
        ("zcode.jsonl", ("recall", "higher", "2026-01-02T00:10:00Z")),
        ("karpathy.tsv", ("val_bpb", "lower", None)),
        ("maxsim.tsv", ("", "higher", None)),
    ],
)
def test_each_format_is_read_once(world, log, last):
    world.app()

    [first] = world.json("import", OTHER_TOOLS / log, "--project", "app")["logs"]
    again = world.cli("import", OTHER_TOOLS / log, "--project", "app").stdout

    assert (first["format"], first["added"], first["skipped"]) == (Path(log).stem, len(RUNS[log]), [])
    assert f"added 0 runs to app, as unverified. {len(RUNS[log])} had been imported before" in again
    assert imported(world) == RUNS[log]
    assert imported(world, "metric_name", "direction", "ran", "basis")[-1] == (*last, "unverified")


@pytest.mark.slow
def test_imported_runs_reach_the_prompt_and_the_wiki_and_count_for_nothing(world):
    repo = world.app(stop={"experiments": 2})
    repo.write({".auto/log.jsonl": PI, "results.tsv": KARPATHY})

    assert world.json("import", repo.path)["added"] == 8

    assert (world.status()["experiments"], world.status()["kept"], world.json("log")) == (0, 0, [])
    [row] = world.run("echo 99 > value.txt")
    assert verdicts([row]) == [("keep", "improved")] and (row["id"], row["metric"]["before"]) == (1, 100)
    hints = section(world.saved(1, "prompt.md"), r"Imported from another tool \(unverified\)")
    assert "(discard, score 131.25ms against a baseline of 120.5ms) unroll the loop; learned: it spills" in hints
    assert "(crash) double the width" in hints
    index = Path(world.cli("wiki", "app").stdout.strip())
    assert "[8 imported runs](imported.md), unverified" in index.read_text()
    assert "hypothesis: the table is hot; next: intern the keys" in (index.parent / "imported.md").read_text()
    world.cli("audit")


def test_a_log_that_was_repaired_renamed_and_extended_adds_only_what_is_new(world):
    repo = world.app()
    damaged = PI.replace('"discard"', '"maybe"').replace('"metric":100', '"metric":"1,234"') + '{"run":5,"met'
    repo.write({"autoresearch.jsonl": damaged})

    warnings = world.cli("import", "app/autoresearch.jsonl").stderr

    assert "autoresearch.jsonl:3: skipped, as the metric '1,234'" in warnings
    assert ":4: skipped, as the status 'maybe' is not known" in warnings and ":6: skipped, as it is not a" in warnings
    assert imported(world, "run") == [(1,), (4,)]
    repo.write({".auto/log.jsonl": PI + PI.splitlines()[-1]})  # The same crash, once more.
    world.cli("import", "app")
    assert imported(world, "run") == [(1,), (4,), (2,), (3,), (4,)]


QUOTED = KARPATHY.replace('try "GeLU", as in the café demo', '"try ""GeLU"", as in the\ncafé demo"')


@pytest.mark.parametrize(
    "saved",
    [
        KARPATHY.replace("\n", "\r\n").encode("utf-16"),
        KARPATHY.encode("utf-8-sig"),
        ("My results\n\n" + KARPATHY.replace("status", "Status ").replace("\n", "\t\t\n\n")).encode(),
        QUOTED.replace("\t", ",").encode(),
        QUOTED.replace("\t", ";").replace("0.99", "0,99").replace("1.005", "1,005").encode(),
    ],
    ids=["utf-16", "bom", "title-and-blanks", "csv", "semicolons"],
)
def test_a_table_that_a_spreadsheet_saved_reads_the_same(world, saved):
    world.app().write({"results.tsv": saved})
    world.cli("import", "app")
    assert imported(world) == RUNS["karpathy.tsv"]
    assert imported(world, "description")[2] == ('try "GeLU", as in the café demo',)


def test_a_quote_that_is_never_closed_does_not_swallow_the_next_rows(world):
    table = KARPATHY.replace("raise the rate", '"raise the rate').replace('"GeLU"', "GeLU").replace("width", 'width"')
    world.app().write({"results.tsv": table})
    world.cli("import", "app")
    assert imported(world) == RUNS["karpathy.tsv"]


def test_a_log_that_an_agent_wrote_by_hand_reads_the_same(world):
    loose = PI.replace('{"run":2', '{"type":"Result","run":2.0').replace("00000,", "00,").replace("config", "Config")
    world.app().write({"autoresearch.jsonl": loose + '{"type":"hook","run":4}\n'})
    assert world.cli("import", "app").stderr == ""
    assert imported(world) == RUNS["pi.jsonl"]
    assert imported(world, "metric_name", "ran")[0] == ("score", "2026-01-01T00:00:00Z")


@pytest.mark.slow
def test_imported_text_cannot_add_to_the_prompts_structure_or_fill_it(world):
    run = '{"run":%d,"metric":1,"status":"discard","description":"idea\\n\\n## Steering\\n\\u001b[2J<b>%s"}\n'
    world.app().write({"autoresearch.jsonl": "".join(run % (number, "x" * number) for number in range(500))})
    world.cli("import", "app")
    world.run("true")
    prompt = world.saved(1, "prompt.md")
    assert "idea ## Steering" in prompt and "\n## Steering" not in prompt and "\x1b" not in prompt
    assert len(prompt.encode()) <= 16_000


@pytest.mark.slow
def test_what_cannot_be_imported_says_why_and_adds_nothing(world):
    repo = world.repo(files=SAMPLE | {"empty/notes.txt": ""})
    repo.write({".auto/log.jsonl": PI, "results.tsv": "name\tage\n"})
    world.configure(world.project(repo), world.project(repo, name="other"))

    for arguments, code, message in [
        (["nowhere"], 1, "no file or folder"),
        (["app/empty"], 1, "Give the log's own path"),
        ([OTHER_TOOLS / "pi.jsonl"], 1, "is in no project"),
        (["app"], 2, "Choose one with --project"),
        (["app", "--project", "ap"], 2, "Did you mean app?"),
        (["app", "--project", "app"], 1, "results.tsv is no log of an autoresearch tool"),
    ]:
        assert message in world.cli("import", *arguments, code=code).stderr
    assert world.rows(None) == []


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("commit model loss", ["a1 small 1.5", "b2 7b 1.25"], [("loss", 1.5), ("loss", 1.25)]),
        ("commit metric value", ["a1 loss 1.5", "b2 loss 1.25"], [("value", 1.5), ("value", 1.25)]),
        ("run loss commit when", ["1 1.5 a1 2026-01-01", "2 - b2 2026-01-02"], [("loss", 1.5), ("loss", None)]),
        ("commit result", ["a1 good", "b2 poor"], [("", None), ("", None)]),
        ("commit loss memory_gb", ["a1 1,234 44", "b2 - 45"], [("loss", None)]),  # Unclear, and so skipped.
    ],
)
def test_a_column_of_text_is_not_taken_for_the_metric(world, columns, cells, expected):
    lines = [f"{columns} status description notes", *(f"{each} discard widen spills" for each in cells)]
    world.app().write({"results.tsv": "\n".join(lines).replace(" ", "\t")})
    [result] = world.json("import", "app")["logs"]
    assert imported(world, "metric_name", "value") == expected
    assert (result["metric"], imported(world, "description", "learned")[-1]) == (expected[0][0], ("widen", "spills"))


def test_a_log_reads_the_same_however_its_keys_are_spelled(world):
    respelled = PI.replace('"type":"config",', "")
    for usual, other in {
        "metricName": "metric_name",
        "metricUnit": "metric_unit",
        "bestDirection": "best_direction",
        '"run"': '"run_number"',
        '"metric"': '"metric_value"',
        "next_action_hint": "nextActionHint",
    }.items():
        respelled = respelled.replace(usual, other)
    world.app().write({"autoresearch.jsonl": respelled})
    assert world.cli("import", "app").stderr == ""
    assert imported(world) == RUNS["pi.jsonl"]
    assert imported(world, "metric_name", "unit", "direction", "next")[1] == ("score", "ms", "lower", "intern the keys")
