"""The libraries. Each function fetches one, and installs what a person who works on it would have."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import registries
from harness.environment import use_real_cargo

from library_parts import waste
from library_parts.waste import Waste

GAIN = 10  # One part in so many is waste.
LOSS = 4

_ADDITIONS = Path(__file__).with_name("additions")
_NODE_MODULES = Path(__file__).parents[2] / "tests" / "programs" / "node" / "node_modules"
_PYTEST_PLUGINS = ["pytest<9", "pytest-asyncio<1", "pytest-benchmark", "pytest-describe<3", "pytest-timeout"]
_DEBIANS_CRATES = b"""\
[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""
_CMAKE_TARGET = b"""
enable_language(CXX)
add_executable(speed bench/speed.cc)
target_include_directories(speed PRIVATE .)
target_link_libraries(speed cjson benchmark pthread)
"""


@dataclass(frozen=True)
class Library:
    files: dict[str, bytes]  # With no waste.
    benchmark: str  # How the name of the one that should gain ends.
    to_remove: Waste
    to_add: Waste  # It slows another benchmark.
    comment: str = "\n// A comment.\n"


def graphql_core(world):
    files = registries.pypi_source("graphql-core", "3.2.6")
    files[".gitignore"] = b".venv\n"
    venv = world.home / "app" / ".venv"
    registries.run_client([sys.executable, "-m", "venv", venv], world.root)
    registries.run_client([venv / "bin" / "pip", "install", "--no-cache-dir", *_PYTEST_PLUGINS], world.root)
    return Library(
        files,
        benchmark="test_parse_kitchen_sink",
        to_remove=waste.in_python("src/graphql/language/parser.py", "parse", GAIN),
        to_add=waste.in_python("src/graphql/utilities/build_client_schema.py", "build_client_schema", LOSS),
        comment="\n# A comment.\n",
    )


def google_uuid(_world):
    files = registries.debian_source("golang-github-google-uuid")
    files["uuid.go"] += b"\nvar urnCalls, stringCalls int\nvar wasted string\n"
    return Library(
        files,
        benchmark="BenchmarkUUID_URN",
        to_remove=waste.in_go("uuid.go", "URN() string {", "uuid.URN()", "urnCalls", GAIN),
        to_add=waste.in_go("uuid.go", "(uuid UUID) String() string {", "uuid.String()", "stringCalls", LOSS),
    )


def semver(world):
    """It is published with neither tests nor benchmarks."""
    files = registries.npm_package("semver", "7.7.3")
    manifest = json.loads(files["package.json"])
    manifest["scripts"] = {"test": "node bin/semver.js 1.2.3", "bench": "vitest bench"}
    files["package.json"] = json.dumps(manifest).encode()
    files["semver.bench.mjs"] = (_ADDITIONS / "semver.bench.mjs").read_bytes()
    files[".gitignore"] = b"node_modules\n"
    shutil.copytree(_NODE_MODULES, world.home / "app" / "node_modules", symlinks=True)
    return Library(
        files,
        benchmark="sort",
        to_remove=waste.in_node("functions/sort.js", GAIN),
        to_add=waste.in_node("ranges/max-satisfying.js", LOSS),
    )


def tinytemplate(world):
    files = registries.debian_source("rust-tinytemplate")
    files[".cargo/config.toml"] = _DEBIANS_CRATES
    files[".gitignore"] = b"target\nCargo.lock\n"
    use_real_cargo(world)
    adding = "text: &'template str) -> Result<()> {"
    rendering = "        C: Serialize,\n    {"
    return Library(
        files,
        benchmark="parse-table",
        to_remove=waste.in_rust("src/lib.rs", adding, "TinyTemplate::new().add_template(name, text)", GAIN),
        to_add=waste.in_rust("src/lib.rs", rendering, "self.render(template, context)", LOSS),
    )


def cjson(_world):
    """It has tests, but no benchmarks."""
    files = registries.debian_source("cjson")
    files["bench/speed.cc"] = (_ADDITIONS / "cjson_speed.cc").read_bytes()
    files["CMakeLists.txt"] += _CMAKE_TARGET
    parsing = "cJSON_Parse(const char *value)\n{"
    printing = "cJSON_Print(const cJSON *item)\n{"
    return Library(
        files,
        benchmark="Parse",
        to_remove=waste.in_c("cJSON.c", parsing, "cJSON_Delete(cJSON_Parse(value))", GAIN),
        to_add=waste.in_c("cJSON.c", printing, "cJSON_free(cJSON_Print(item))", LOSS),
        comment="\n/* A comment. */\n",
    )


LIBRARIES = {"python": graphql_core, "go": google_uuid, "node": semver, "rust": tinytemplate, "c": cjson}
