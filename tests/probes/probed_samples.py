"""A small library in three languages, with changes to it and probes of it.

The metric is the number in the source's `cost` comment, so that a verdict takes no time.
"""

import shlex
from dataclasses import dataclass

METRIC = {"name": "cost_ms", "command": "sh bench.sh", "direction": "lower"}


@dataclass(frozen=True)
class Sample:
    source: str
    files: dict
    faithful: str  # A `sed` script, like the next.
    unfaithful: str  # It no longer splits at a tab.
    probe: dict
    idle_probe: dict  # It loads the library, and calls only what has not changed.

    def app(self, world, **keys):
        bench = f"sed -n 's/.* cost \\([0-9]*\\)$/METRIC cost_ms=\\1/p' {self.source}"
        usual = {"metric": METRIC, "probe": True, "verify_isolation": False}
        return world.app(self.files | {"bench.sh": bench}, **(usual | keys))

    def edit(self, script, cost=80):
        """Shell that changes the source, and lowers the metric."""
        return f"sed -i -e {shlex.quote(script)} -e 's/ cost [0-9]*$/ cost {cost}/' {self.source}"


def writes(files):
    """Shell that puts these files into the probe's folder."""
    return "\n".join(
        f'printf %s {shlex.quote(content)} > "$AUTORESEARCH_PROBE_DIR/{name}"' for name, content in files.items()
    )


def writer_writes(world, *tries):
    """Script the probe's writer, try by try. The last one stands for all later ones."""
    script = ['echo x >> "$SHARED/calls"', 'calls=$(wc -l < "$SHARED/calls")', 'cat > "$SHARED/prompt-$calls"']
    for number, files in enumerate(tries, 1):
        script.append(f"if [ $calls -ge {number} ]; then :\n{writes(files)}\nfi")
    world.always("\n".join(script), role="probe")


def prompts(world):
    return [file.read_text() for file in sorted(world.shared.glob("prompt-*"))]


def python_probe(code):
    return {"run": 'PYTHONPATH=$PWD python3 "$AUTORESEARCH_PROBE_DIR/probe.py"', "probe.py": f"import words\n{code}\n"}


def node_probe(code):
    loading = 'const words = require(process.cwd() + "/words.js");'
    return {"run": 'node "$AUTORESEARCH_PROBE_DIR/probe.js"', "probe.js": f"{loading}\n{code}\n"}


def go_probe(code):
    program = f'package main\nimport ("fmt"; words "example.org/words")\nfunc main() {{ {code} }}\n'
    return {"run": 'go run "$AUTORESEARCH_PROBE_DIR/main.go"', "main.go": program}


PRINTS_COUNTS = 'for text in ["", "a b", "a\\tb"]: print(f"count({text!r}) -> {words.count(text)}")'

PYTHON = Sample(
    source="words.py",
    files={
        "words.py": '''"""Words."""
from __future__ import annotations
# cost 100


def count(text):
    if text is None:
        return 0
    return len([word for word in text.split()])


def name():
    return "words"
'''
    },
    faithful=r"s/return len(.*/return len(text.split())/; s/return 0/return +0/",
    unfaithful=r's/return len(.*/return text.count(" ") + bool(text)/',
    probe=python_probe(PRINTS_COUNTS),
    idle_probe=python_probe("print(words.name())"),
)

NODE = Sample(
    source="words.js",
    files={
        "words.js": """// 😀 cost 100
function count(text) {
  if (text === null) {
    return 0;
  }
  return text.split(/\\s/).filter((word) => word).length;
}
module.exports = { count, name: () => "words" };
"""
    },
    faithful=r"s/(word) => word/Boolean/; s/return 0/return +0/",
    unfaithful=r's/split([^)]*)/split(" ")/',
    probe=node_probe(
        'for (const text of ["", "a b", "a\\tb"]) console.log(`count(${JSON.stringify(text)}) -> ${words.count(text)}`)'
    ),
    idle_probe=node_probe("console.log(words.name())"),
)

GO = Sample(
    source="words.go",
    files={
        "go.mod": "module example.org/words\n\ngo 1.19\n",
        "words.go": """// cost 100
package words

import "strings"

func Count(text string) int {
	if len(text) > 1<<30 {
		return 0
	}
	return len(strings.Fields(strings.TrimSpace(text)))
}

func Name() string { return "words" }
""",
    },
    faithful=r"s/strings.TrimSpace(text)/text/; s/return 0/return +0/",
    unfaithful=r"s/strings.Fields(.*/strings.FieldsFunc(text, func(r rune) bool { return r == 32 }))/",
    probe=go_probe(
        'for _, text := range []string{"", "a b", "a\\tb"} '
        '{ fmt.Printf("count(%q) -> %d\\n", text, words.Count(text)) }'
    ),
    idle_probe=go_probe("fmt.Println(words.Name())"),
)
