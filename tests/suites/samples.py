"""A small project for each benchmark tool. Each has `parse` and `render`, whose work is set by a number in its code."""

from dataclasses import dataclass, field

FASTER_PARSE = "sed -i s/20000/2000/ {code}"


@dataclass(frozen=True)
class Sample:
    code: str  # The file that an agent may change.
    files: dict[str, str]
    command: str  # As a user would type it.
    setup: list[str] = field(default_factory=list)


_GO_CODE = """\
package work

func spin(n int) (x int) {
	for i := 0; i < n; i++ {
		x = x*31 + i
	}
	return
}
func Parse() int  { return spin(20000) }
func Render() int { return spin(10000) }
"""
_GO_TESTS = """\
package work

import "testing"

var sink []int

func TestParse(t *testing.T) { Parse() }
func BenchmarkParse(b *testing.B) {
	b.Run("size-2", func(b *testing.B) {
		for i := 0; i < b.N; i++ {
			sink = []int{Parse()}
		}
	})
}
func BenchmarkRender(b *testing.B) {
	println("a benchmark may print")
	for i := 0; i < b.N; i++ {
		sink = []int{Render()}
	}
}
"""
GO = Sample(
    "work.go",
    {"go.mod": "module example.org/work\n\ngo 1.19\n", "work.go": _GO_CODE, "work_test.go": _GO_TESTS},
    "go test -bench=.",
)

_RUST_CODE = """\
fn spin(n: u64) -> u64 { (0..n).fold(1, |a, b| unsafe { std::ptr::read_volatile(&(a ^ b)) }) }
pub fn parse() -> u64 { spin(20000) }
pub fn render() -> u64 { spin(10000) }
#[test]
fn works() { parse(); }
"""
_CRATE = '[package]\nname = "work"\nversion = "0.1.0"\nedition = "2021"\n'
_UNOPTIMISED = "[profile.release]\nopt-level = 0\n"  # Optimising criterion takes minutes.
_DEBIANS_CRATES = """\
[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""
_CRITERION = """\
use criterion::*;
fn all(c: &mut Criterion) {
    c.bench_function("parse (a name so long that it gets a line of its own)", |b| b.iter(work::parse));
    c.bench_function("render", |b| b.iter(work::render));
}
criterion_group!(benches, all);
criterion_main!(benches);
"""
_USES_CRITERION = '[dev-dependencies]\ncriterion = "0.3"\n[[bench]]\nname = "speed"\nharness = false\n'
CRITERION = Sample(
    "src/lib.rs",
    {
        "Cargo.toml": _CRATE + _USES_CRITERION + _UNOPTIMISED,
        ".cargo/config.toml": _DEBIANS_CRATES,
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": _RUST_CODE,
        "benches/speed.rs": _CRITERION,
    },
    "cargo bench",
)
_LIBTEST = """\
#![feature(test)]
extern crate test;
#[bench]
fn parse(b: &mut test::Bencher) { b.iter(work::parse) }
#[bench]
fn render(b: &mut test::Bencher) { b.iter(work::render) }
"""
LIBTEST = Sample(
    "src/lib.rs",
    {
        "Cargo.toml": _CRATE,
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": _RUST_CODE,
        "benches/speed.rs": _LIBTEST,
    },
    "RUSTC_BOOTSTRAP=1 cargo bench",
)

_PYTHON_CODE = """\
import sys


def parse():
    return sum(range(20000))


def render():
    return sum(range(10000))


if __name__ == "__main__":
    for _ in range(300):
        globals()[sys.argv[1]]()
"""
_PYTEST = """\
import work


def test_parse(benchmark):
    assert benchmark(work.parse)


def test_render(benchmark):
    assert benchmark(work.render)
"""
PYTEST_BENCHMARK = Sample(
    "work.py",
    {"work.py": _PYTHON_CODE, "test_speed.py": _PYTEST, "Makefile": "bench:\n\tpython -m pytest\n"},
    "make bench",
)
IN_A_FOLDER = Sample("work.py", {"work.py": _PYTHON_CODE, "perf/test_speed.py": _PYTEST}, "pytest perf")
_PYPERF = """\
import pyperf
import work

runner = pyperf.Runner()
runner.bench_func("parse", work.parse)
runner.bench_func("render", work.render)
"""
PYPERF = Sample("work.py", {"work.py": _PYTHON_CODE, "bench.py": _PYPERF}, "python bench.py")
HYPERFINE = Sample(
    "work.py",
    {"work.py": _PYTHON_CODE},
    "hyperfine -N \"python -S $PWD/work.py parse\" 'python -S work.py render'",
)

_NODE_CODE = """\
const spin = (n) => { let x = 1; for (let i = 0; i < n; i++) x = (x * 31 + i) | 0; return x }
export const parse = () => spin(20000)
export const render = () => spin(10000)
"""
_VITEST = """\
import { bench, describe } from 'vitest'
import { parse, render } from './work.js'
const brief = { time: 50, warmupTime: 20 }
describe('work', () => {
  bench('parse', () => { globalThis.sink = parse() }, brief)
  bench('render', () => { globalThis.sink = render() }, brief)
})
"""
VITEST = Sample(
    "work.js",
    {
        "package.json": '{"type": "module", "scripts": {"test": "node work.js", "speed": "vitest bench"}}',
        ".gitignore": "node_modules\n",
        "work.js": _NODE_CODE,
        "work.bench.js": _VITEST,
    },
    "npm run speed",
)

_C_CODE = """\
static int spin(int n) { volatile int x = 0; while (n--) x = x ^ n; return x; }
int parse() { return spin(20000); }
int render() { return spin(10000); }
"""
_GOOGLE = """\
#include <benchmark/benchmark.h>
int parse(), render();
static void Parse(benchmark::State& state) { for (auto _ : state) parse(); }
static void Render(benchmark::State& state) { for (auto _ : state) render(); }
BENCHMARK(Parse)->Unit(benchmark::kMillisecond);
BENCHMARK(Render)->Repetitions(2);
BENCHMARK_MAIN();
"""
_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(work CXX)
add_executable(speed speed.cc work.cc)
target_link_libraries(speed PRIVATE benchmark pthread)
"""
GOOGLE_BENCHMARK = Sample(
    "work.cc",
    {"work.cc": _C_CODE, "speed.cc": _GOOGLE, "CMakeLists.txt": _CMAKE},
    "./speed",
    setup=["c++ -o speed speed.cc work.cc -lbenchmark -lpthread"],
)
