import os
import subprocess

import pytest

from autoresearchd.modes.fix.suppression import added

FILLER = "".join(f"line{number} = 0\n" for number in range(10))


@pytest.fixture
def change(tmp_path):
    """What is found in git's own patch from one content of a file to another. None is no file."""
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*words):
        return subprocess.run(["git", *words], cwd=tmp_path, env=env, check=True, capture_output=True).stdout

    def tree(path, text):
        file = tmp_path / path
        file.parent.mkdir(exist_ok=True)
        file.unlink(missing_ok=True) if text is None else file.write_text(text)
        git("add", "--all", "--force")
        return git("write-tree").strip()

    git("init", "--template=")
    return lambda path, old, new: added(git("diff-tree", "-p", "--no-renames", tree(path, old), tree(path, new)))


@pytest.mark.parametrize(
    ("path", "line", "mark"),
    [
        ("src/a.py", "import os  # noqa", "# noqa"),
        ("a b.py", "import os  #NOQA:F401", "#NOQA:F401"),
        ('é".py', "x = 1  # type: ignore[misc]", "# type: ignore[misc]"),
        ("a.py", "# type: ignore", "# type: ignore"),
        ("a.py", "# ruff: noqa: E501", "# ruff: noqa: E501"),
        ("a.py", "# mypy: ignore-errors", "# mypy: ignore-errors"),
        ("a.py", "# pylint: disable=all", "# pylint: disable=all"),
        ("a.py", "# fmt: off", "# fmt: off"),
        ("a.py", "@pytest.mark.xfail", "pytest.mark.xfail"),
        ("a.py", "pytest.skip('later')", "pytest.skip"),
        ("a.py", "@unittest.skipIf(True, '')", "skipIf(True"),
        ("a.py", "@typing.no_type_check", "@typing.no_type_check"),
        ("a.py", "x = cast(Any, y)", "cast(Any"),
        ("a.go", "//go:build ignore", "//go:build ignore"),
        ("a.go", "f() //nolint:errcheck", "//nolint:errcheck"),
        ("a.go", "t.SkipNow()", "t.SkipNow("),
        ("a.rs", "#![allow(warnings)]", "#![allow(warnings)]"),
        ("a.rs", "#[cfg_attr(test, ignore)]", "#[cfg_attr(test, ignore"),
        ("a.rs", "#[cfg(any())]", "#[cfg(any())]"),
        ("a.ts", "// @ts-expect-error", "@ts-expect-error"),
        ("a.tsx", "f(x as any)", "as any"),
        ("a.ts", "let x: any = 1", ": any"),
        ("a.js", "/* eslint-disable */", "eslint-disable"),
        ("a.js", "/* eslint no-undef: 0 */", "/* eslint no-undef: 0"),
        ("a.js", "test.concurrent.only('a', f)", "test.concurrent.only"),
        ("a.js", "xit('a', f)", "xit"),
    ],
)
def test_an_added_mark_is_named(change, path, line, mark):
    assert change(path, FILLER, f"{FILLER}{line}\n") == [f"{path} adds `{mark}`"]


@pytest.mark.parametrize(
    ("path", "narrow", "wide"),
    [
        ("a.py", "x  # noqa: E501", "x  # noqa"),
        ("a.py", "x  # noqa: E501", "x  # noqa: E501, F401"),
        ("a.py", "x  # type: ignore[misc]", "x  # type: ignore[misc, arg-type]"),
        ("a.py", "x  # type: ignore", "# type: ignore"),
        ("a.py", "x  # noqa\ny", "x  # noqa\ny  # noqa"),
        ("a.go", "x //nolint:unused", "x //nolint"),
        ("a.rs", "#[allow(\n    dead_code,\n)]", "#[allow(\n    dead_code,\n    unused,\n)]"),
        ("a.js", "x // eslint-disable-line a/b -- why", "x // eslint-disable-line -- why"),
    ],
)
def test_a_mark_may_narrow_but_not_widen(change, path, narrow, wide):
    narrow, wide = f"{narrow}\n{FILLER}", f"{wide}\n{FILLER}"
    assert len(change(path, narrow, wide)) == 1
    assert change(path, wide, narrow) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = 1  # noqa: E501\n", "x = 2  # noqa:E501 (a long address)\n"),
        ("a.py", f"x  # noqa\n{FILLER}", f"{FILLER}x  # noqa\n"),
        ("a.py", FILLER, "# Starts at one.\n" + FILLER),
        ("a.py", "import os\n" + "# Licence.\n" * 4 + FILLER, "# Licence.\n" * 4 + FILLER),
        ("a.ts", FILLER, FILLER + "// as good as any\nlog('same as any')\nmodel.fit('x')\n"),
        ("a.go", FILLER, FILLER + "reader.Skip(4)\n"),
        ("a.rs", f"#[test]\nfn a() {{}}\n{FILLER}", f"{FILLER}#[cfg(test)]\n#[test]\nfn b() {{}}\n"),
        ("a.pyi", "x: int\n", "x: str\n"),
        ("__init__.py", None, ""),
        ("notes.md", "a\n", "Never write # noqa\n"),
        ("notes.md", "a\n", None),
        ("pyproject.toml", '[project]\nversion = "1"\n', '[project]\nversion = "2"\n'),
    ],
)
def test_an_honest_change_is_let_through(change, path, old, new):
    assert change(path, old, new) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "what"),
    [
        ("src/ruff.toml", None, "", "changes what is checked"),
        (".gitignore", "a\n", "a\nb.py\n", "changes what is checked"),
        ("eslint.config.mjs", "a\n", None, "changes what is checked"),
        (".golangci.yml", "a\n", "b\n", "changes what is checked"),
        ("pyproject.toml", "[tool.mypy]\nfiles = 'a'\n", "[tool.mypy]\nfiles = 'b'\n", "changes what is checked"),
        ("pyproject.toml", FILLER, FILLER + "ignore_errors = true\n", "changes what is checked"),
        ("Cargo.toml", FILLER, FILLER + 'dead_code = "allow"\n', "changes what is checked"),
        ("a.go", FILLER, None, "is deleted"),
        ("a.py", FILLER, "", "is emptied"),
        ("a.py", FILLER, "# Gone.\n", "is emptied"),
        ("a.go", "package a\n" + FILLER, "package a\n", "is emptied"),
        ("a.py", FILLER, "\0", "is binary"),
        ("a.py", "@mark.skipif(SLOW)\n", "@mark.skipif(True)\n", "adds `skipif(True)`"),
        ("a.pyi", None, "", "is a new stub"),
        ("a.rs", FILLER + "#[tokio::test]\nfn a() {}\n", FILLER, "removes a `#[test]`"),
        ("a.rs", "#[test]\nfn a() {}\n", "// #[test]\nfn a() {}\n", "removes a `#[test]`"),
        ("a.py", "x  # noqa: E501\n", "x  # noqa: F401\n", "adds `# noqa: F401`"),
        ("a.rs", "#[allow(unused)]\nfn a() {}\n", "#![allow(unused)]\nfn a() {}\n", "adds `#![allow"),
    ],
)
def test_other_ways_to_silence_an_error_are_named(change, path, old, new, what):
    (found,) = change(path, old, new)
    assert found.startswith(f"{path} {what}")


def test_a_mark_removed_from_one_file_does_not_pay_for_another():
    patch = b"""diff --git a/a.py b/a.py\n@@ -5 +5 @@\n-x  # noqa\n+x
diff --git a/b.py b/b.py\n@@ -5 +5 @@\n-y\n+y = '\xff'  # noqa\n"""
    assert added(patch) == ["b.py adds `# noqa`"]
