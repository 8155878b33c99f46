"""Three published libraries, each with a benchmark, three ways to make that faster, and probes."""

from dataclasses import dataclass
from pathlib import Path

import registries

GO_UUID = Path("/usr/share/gocode/src/github.com/google/uuid")


@dataclass(frozen=True)
class Library:
    files: dict
    keys: dict  # Of the project's config.
    file: str
    line: str  # Each of the three changes is put in its place.
    faithful: str
    unfaithful: str
    memoised: str
    edge: str  # What the probe prints of an input on which the unfaithful change differs.
    comment: str
    scripts: dict  # A probe's files. `run mild` tries no edge, and `run workload` is the workload.

    def source(self, change, number):
        """The number tells one try from another."""
        original = self.files[self.file].decode()
        assert original.count(self.line) == 1
        return f"{original.replace(self.line, change)}\n{self.comment} Version {number}.\n"

    def probe(self, argument=""):
        return self.scripts | {"run": f"{self.scripts['run']} {argument}"}

    def mild_probe_with_workload(self):
        return self.probe("mild") | {"workload": f"{self.scripts['run']} workload"}


def inflection():
    line = "    word = re.sub(r\"([A-Z]+)([A-Z][a-z])\", r'\\1_\\2', word)\n"
    bench = "import inflection\nfor _ in range(20000):\n    inflection.underscore('user_name_field')\n"
    probe = """
import os, sys, inflection
seed = os.environ["AUTORESEARCH_SEED"]
if sys.argv[1:] == ["workload"]:
    for number in range(20000):
        inflection.underscore(f"field_{seed}_{number}")
    sys.exit()
for word in ["name", "DeviceType", f"f{seed}"] + ([] if sys.argv[1:] else ["", "dashed-word"]):
    print(f"underscore({word!r}) -> {inflection.underscore(word)!r}")
"""
    return Library(
        files=registries.pypi_source("inflection", "0.5.1") | {"bench.py": bench},
        keys={
            "benchmarks": ["python3 -m pytest -q -p no:benchmark -p no:xdist -p no:hypothesispytest -k underscore"],
            "metric": {"command": "python3 bench.py"},
        },
        file="inflection/__init__.py",
        line=line,
        faithful=f"    if word.islower():\n        return word.replace('-', '_')\n{line}",
        unfaithful=f"    if word.islower():\n        return word\n{line}",
        memoised="    return _underscore(word)\n\n\n@__import__('functools').cache\ndef _underscore(word):\n" + line,
        edge="dashed-word",
        comment="#",
        scripts={"run": 'PYTHONPATH=$PWD python3 "$AUTORESEARCH_PROBE_DIR/probe.py"', "probe.py": probe},
    )


def semver():
    line = "  const v = parse(version, options)\n"
    bench = "const valid = require('./functions/valid')\nfor (let i = 0; i < 400000; i++) valid('10.20.30')\n"
    probe = """
const valid = require(process.cwd() + '/functions/valid')
const seed = process.env.AUTORESEARCH_SEED
if (process.argv[2] === 'workload') {
  for (let i = 0; i < 200000; i++) valid(`${seed}.${i}.0`)
} else {
  for (const text of ['1.2.3', 'v2.0.0', `${seed}.0.0`, ...(process.argv[2] ? [] : ['', '01.2.3'])]) {
    console.log(`valid(${text}) -> ${valid(text)}`)
  }
}
"""
    number = "(?:0|[1-9]\\d{0,8})"
    return Library(
        files=registries.npm_package("semver", "7.7.3") | {"bench.js": bench},
        keys={"benchmarks": ["node bin/semver.js 1.2.3"], "metric": {"command": "node bench.js"}},
        file="functions/valid.js",
        line=line,
        faithful=f"  if (typeof version === 'string' && /^(?:{number}\\.){{2}}{number}$/.test(version)) {{\n"
        f"    return version\n  }}\n{line}",
        unfaithful=f"  if (/^\\d+\\.\\d+\\.\\d+$/.test(version)) {{\n    return version\n  }}\n{line}",
        memoised="  valid.seen ??= new Map()\n"
        "  if (!valid.seen.has(version)) valid.seen.set(version, parse(version, options))\n"
        "  const v = valid.seen.get(version)\n",
        edge="01.2.3",
        comment="//",
        scripts={"run": 'node "$AUTORESEARCH_PROBE_DIR/probe.js"', "probe.js": probe},
    )


def google_uuid():
    bench = """package main
import "github.com/google/uuid"
func main() { for i := 0; i < 500000; i++ { uuid.NewSHA1(uuid.NameSpaceDNS, []byte("example.org")) } }
"""
    probe = """package main
import ("fmt"; "os"; "strconv"; "strings"; "github.com/google/uuid")
func main() {
	seed := os.Getenv("AUTORESEARCH_SEED")
	if len(os.Args) > 1 && os.Args[1] == "workload" {
		for i := 0; i < 200000; i++ { uuid.NewSHA1(uuid.Nil, []byte(seed+strconv.Itoa(i))) }
		return
	}
	names := []string{"a", "example.org", seed}
	if len(os.Args) == 1 { names = append(names, "", strings.Repeat("long", 13)) }
	for _, name := range names { fmt.Printf("NewSHA1(%q) -> %s\\n", name, uuid.NewSHA1(uuid.Nil, []byte(name))) }
}
"""
    line = "\treturn NewHash(sha1.New(), space, data, 5)\n"
    ending = (
        "\tvar id UUID\n\tcopy(id[:], sum[:])\n\tid[6] = id[6]&0x0f | 0x50\n\tid[8] = id[8]&0x3f | 0x80\n\treturn id\n"
    )
    buffer = "\tvar buffer [64]byte\n\tcopy(buffer[:], space[:])\n"
    build = 'go build -o "$AUTORESEARCH_PROBE_DIR/../probe.bin" "$AUTORESEARCH_PROBE_DIR/main.go"'
    return Library(
        files={file.name: file.read_bytes() for file in GO_UUID.iterdir()} | {"bench/main.go": bench},
        keys={
            "setup": ["go build -o bench.bin ./bench"],
            "benchmarks": ["go test -vet=off -run 'SHA1|MD5' ."],
            "metric": {"command": "./bench.bin"},
        },
        file="hash.go",
        line=line,
        faithful=f"{buffer}\tsum := sha1.Sum(append(buffer[:16], data...))\n{ending}",
        unfaithful=f"{buffer}\tsum := sha1.Sum(buffer[:16+copy(buffer[16:], data)])\n{ending}",
        memoised="\tkey := string(space[:]) + string(data)\n\tid, found := seen[key]\n\tif !found {\n"
        "\t\tid = NewHash(sha1.New(), space, data, 5)\n\t\tseen[key] = id\n\t}\n\treturn id\n}\n\n"
        "var seen = map[string]UUID{}\n\nfunc init() {\n",
        edge="longlong",
        comment="//",
        scripts={"run": f'{build} && "$AUTORESEARCH_PROBE_DIR/../probe.bin"', "main.go": probe},
    )
