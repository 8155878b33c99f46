"""C and C++ projects that are built with CMake, Meson or make."""

import re
from itertools import product

from autoresearchd.config.choices import Suite
from autoresearchd.workspace.toolchains import make
from autoresearchd.workspace.toolchains.callgrind import Callgrind
from autoresearchd.workspace.toolchains.project_files import ProjectFiles
from autoresearchd.workspace.toolchains.toolchain import FoundSuite, ProposedKeys, Toolchain

_COMPILED = (".c", ".cc", ".cpp", ".cxx")
_HEADERS = (".h", ".hh", ".hpp")
_TEST_NAMES = """
    test tests test_* test-* *_test *-test *_tests *_unittest
    bench bench_* bench-* *_bench *-bench benchmark benchmarks benchmark_* *_benchmark
    **/bench/**/* **/benchmark/**/* **/benchmarks/**/*
""".split()
_CMAKE_BENCHMARK = re.compile(r"target_link_libraries\s*\(\s*(?P<program>[\w.-]+)\s[^)]*\bbenchmark(_main)?\b", re.I)
_CMAKE_OPTION = re.compile(r"option\s*\(\s*(\w*(?:BUILD|ENABLE|WITH)_BENCH(?:MARK)?S?)\s", re.I)
_MESON_BENCHMARK = re.compile(r"executable\s*\(\s*'(?P<program>[\w.-]+)'[^)]*dependencies\s*:[^)]*bench")
_BUILD_FOLDER = "build-autoresearch"  # A project may keep files of its own in `build`.


class C(Toolchain):
    name = "C or C++"
    source_suffixes = _COMPILED + _HEADERS
    dependency_folders = ("_deps", "subprojects", "vendor")
    profiler = Callgrind
    tests = tuple(name + suffix for name, suffix in product(_TEST_NAMES, source_suffixes))

    def propose(self, files: ProjectFiles) -> ProposedKeys | None:
        if not any(path.endswith(_COMPILED) for path in files.tracked):
            return None
        builds = [self._with_cmake(files), self._with_meson(files), self._with_make(files)]
        proposals = [proposal for proposal in builds if proposal is not None]
        return max(proposals, key=lambda proposal: bool(proposal.benchmarks), default=None)

    def _with_cmake(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("CMakeLists.txt"):
            return None
        # A release build defines NDEBUG, and then a test that is written with `assert` checks nothing.
        optimised = "-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O3 -DCMAKE_CXX_FLAGS_RELEASE=-O3"
        configure = f"cmake -S . -B {_BUILD_FOLDER} {optimised}"
        suite = _google_suite(files, r"(^|/)CMakeLists\.txt$", _CMAKE_BENCHMARK)
        if suite:
            for option in _CMAKE_OPTION.findall(files.text("CMakeLists.txt")):
                configure += f" -D{option}=ON"
        proposal = ProposedKeys(self.name, setup=[configure, f"cmake --build {_BUILD_FOLDER}"], suite=suite)
        if files.contain(r"(enable_testing|ENABLE_TESTING) *\(|include *\( *CTest"):
            proposal.benchmarks.append(f"ctest --test-dir {_BUILD_FOLDER} --output-on-failure --no-tests=error")
        return proposal

    def _with_meson(self, files: ProjectFiles) -> ProposedKeys | None:
        if not files.has("meson.build"):
            return None
        setup = [f"meson setup {_BUILD_FOLDER} --buildtype=release", f"meson compile -C {_BUILD_FOLDER}"]
        proposal = ProposedKeys(self.name, setup=setup)
        if any("test(" in files.text(path) for path in files.matching(r"(^|/)meson\.build$")):
            proposal.benchmarks.append(f"meson test -C {_BUILD_FOLDER} --print-errorlogs")
        proposal.suite = _google_suite(files, r"(^|/)meson\.build$", _MESON_BENCHMARK)
        return proposal

    def _with_make(self, files: ProjectFiles) -> ProposedKeys | None:
        if not any(map(files.has, make.MAKEFILES)):
            return None
        proposal = ProposedKeys(self.name, setup=["make"])
        if command := make.command_for(files, "tests?|check"):
            proposal.benchmarks.append(command)
        return proposal


def _google_suite(files: ProjectFiles, recipes: str, declaration: re.Pattern[str]) -> FoundSuite | None:
    """The first program that a recipe links with Google Benchmark. The recipe may put it anywhere in the build."""
    sources = files.containing("benchmark/benchmark.h", among=r"\.(cc|cpp|cxx)$")
    for recipe in files.matching(recipes):
        found = declaration.search(files.text(recipe))
        if found and sources:
            command = f'"$(find {_BUILD_FOLDER} -type f -name {found["program"]})"'
            return FoundSuite(Suite.GOOGLE_BENCHMARK, command, sources)
    return None
