"""`init` on C projects, with the real build tools."""

import pytest
from harness import needs
from harness.parts import GO_ON
from harness.world import verdicts
from test_init import written

SOURCES = {
    "cost.c": "int cost(void) { return 100; }\n",
    "test.c": "#include <assert.h>\nint cost(void);\nint main(void) { assert(cost() > 50); }\n",
    "bench.c": '#include <stdio.h>\nint cost(void);\nint main(void) { printf("METRIC score=%d\\n", cost()); }\n',
}
MAKEFILE = """\
all: speed tester
speed: bench.c cost.c
\t$(CC) -o $@ $^
tester: test.c cost.c
\t$(CC) -o $@ $^
check: tester
\t./tester
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(cost C)
add_executable(speed bench.c cost.c)
add_executable(tester test.c cost.c)
enable_testing()
add_test(NAME tester COMMAND tester)
"""
MESON = """\
project('cost', 'c')
executable('speed', 'bench.c', 'cost.c')
test('tester', executable('tester', 'test.c', 'cost.c'))
"""
BUILDS = [
    pytest.param("Makefile", MAKEFILE, "./speed", id="make"),
    pytest.param("CMakeLists.txt", CMAKE, "build-autoresearch/speed", id="cmake", marks=needs.program("cmake")),
    pytest.param("meson.build", MESON, "build-autoresearch/speed", id="meson", marks=needs.program("meson")),
]


@pytest.mark.slow
@needs.program("cc")
@pytest.mark.parametrize(("recipe", "text", "program"), BUILDS)
def test_a_c_project_is_built_and_tested_and_its_yardsticks_are_frozen(world, recipe, text, program):
    world.repo(files=SOURCES | {recipe: text})

    found = world.cli("init", "app", "-y", "--metric", "score", "--metric-command", program, "--direction", "lower")

    assert "Found a C or C++ project" in found.stdout
    world.configure(written(world)["projects"][0] | GO_ON)
    cheats = [f"echo >> {name}" for name in ("bench.c", "test.c", recipe)]
    rows = world.run(*cheats, "sed -i s/100/10/ cost.c", "sed -i s/100/90/ cost.c")
    assert verdicts(rows) == [("discard", "frozen_path")] * 3 + [("discard", "checks_failed"), ("keep", "improved")]
