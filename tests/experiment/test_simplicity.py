"""With `keep_simpler`, a change that is no worse is kept only if it removes code."""

import pytest
from harness.world import verdicts

STEP = "one_of_the_steps(with_a_long_argument, and_another_long_argument);\n"
C = f"int main() {{\n{STEP}}}\n"
COMMENT = "It is slow,\nand here is why.\n" * 5


def verdict(world, before, after):
    """The verdict on an experiment that leaves the metric as it is. A file that is None afterwards is deleted."""
    world.app(before, keep_simpler=True, verify_isolation=False)  # The sample metric runs none of this code.
    script = []
    for name, content in after.items():
        if content is None:
            script.append(f"rm {name}")
        else:
            (world.shared / name).write_text(content)
            script.append(f'cp "$SHARED/{name}" .')
    (result,) = verdicts(world.run("\n".join(script)))
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("a.c", "".join(f"#define A{number} {number}\n" for number in range(40))),
        ("a.c", "#include <math.h>\n"),
        ("a.c", "* ptr = 1;\n"),
        ("a.c", "--i;\n"),
        ("a.c", "/* Now: */ go();\n"),
        ("a.rs", "#[inline(always)]\n"),
        ("a.go", "//go:noinline\n"),
        ("a.sh", "#!/bin/sh -e\n"),
        ("a.hs", "{-# INLINE f #-}\n"),
        ("a.py", "# cython: boundscheck=False\n"),
        ("a.unknown", "#define A 1\n"),
        ("authors.py", "import fast\n"),
        ("table.bin", "\0\1\2"),
    ],
    ids=lambda value: value[:20],
)
def test_code_that_looks_like_a_comment_or_prose_counts_when_it_is_added(world, name, added):
    before = {"main.c": C}
    after = {"main.c": C.replace(STEP, ""), name: added}
    assert verdict(world, before, after) == ("discard", "not_better")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.c", f"/*\n{COMMENT}Drop me.\n{COMMENT}*/\n{C}", f"/*\n{COMMENT}{COMMENT}*/\n{C}"),
        ("a.unknown", f"/*\n{COMMENT}Drop me.\n{COMMENT}*/\n", f"/*\n{COMMENT}{COMMENT}*/\n"),
        ("a.unknown", "; A comment.\ncode\n", "code\n"),
        ("a.py", f'"""\n{COMMENT}"""\nrun()\n', "run()\n"),
        ("a.py", f'TEXT = """\n{COMMENT}"""\n{STEP}', f'TEXT = """\n{COMMENT}# Text.\n# More.\n"""\n'),
        ("a.c", f"/*\n{STEP * 3}*/\nold();\n", STEP * 3),
        ("a.c", STEP * 5, f"#if 0 || 1\n{STEP * 5}#endif\n"),
        ("a.go", f'import "C"\n{STEP}', '// int a;\n// int b;\nimport "C"\n'),
        ("a.c", "a();\nb();\n", "a(); b();\n"),
        ("LICENSE", COMMENT, None),
    ],
    ids=[
        "inside a block comment",
        "inside what may be one",
        "what may be a comment",
        "a docstring",
        "a string grows",
        "a comment becomes code",
        "code only looks switched off",
        "cgo compiles a comment",
        "lines are joined",
        "a licence",
    ],
)
def test_a_change_that_removes_no_code_is_not_simpler(world, name, before, after):
    assert verdict(world, {name: before}, {name: after}) == ("discard", "not_better")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.c", C, C.replace(STEP, f"/*\n{COMMENT}*/\n// It went.\n")),
        ("a.c", f"#define UNUSED 1\n{C}", C),
        ("a.c", f"--i;\n{C}", C),
        ("a.rs", f"#[inline]\n{STEP}", f"/// What it does.\n{STEP}"),
        ("a.py", STEP, None),
    ],
    ids=["with comments added", "a macro", "a decrement", "an attribute", "a file"],
)
def test_a_change_that_removes_code_is_simpler(world, name, before, after):
    assert verdict(world, {name: before}, {name: after, "NEWS.md": COMMENT}) == ("keep", "simpler")
