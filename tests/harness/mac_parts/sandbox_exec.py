"""Stands in for sandbox-exec: reads the profile, refuses what it does not know, and enforces its rules for files.

The last rule that matches counts, as does the last of bubblewrap's mounts. Unlike the product's use of bubblewrap, this
shares /tmp and process ids with the machine, as macOS does.
"""

import getopt
import os
import re
import sys

_RULE = re.compile(r'\((allow|deny) ([a-z* -]+) \(subpath \(param "(\w+)"\)\)\)')
_MOUNTS_OF = {
    "(allow default)": ["--dev-bind", "/", "/"],
    "(deny file-write*)": ["--ro-bind", "/", "/"],
    '(allow file-write* (subpath "/dev"))': ["--dev-bind", "/dev", "/dev"],
}
_NOT_ENFORCED = re.compile(
    r"\(version 1\)|\(deny signal\)|\(allow signal \(target same-sandbox\)\)"
    r'|\(allow file-read-metadata \(literal \(param "\w+"\)\)\)'
    r'|\(deny network-outbound \(remote unix-socket \(subpath \(param "\w+"\)\)\)\)'
)


def mounts_of(line, parameters):
    if line in _MOUNTS_OF:
        return _MOUNTS_OF[line]
    if _NOT_ENFORCED.fullmatch(line):
        return []
    verb, operations, name = _RULE.fullmatch(line).groups()
    path = parameters[name]
    if not os.path.exists(path) or os.path.realpath(path) != path:  # The kernel sees only real paths.
        return []
    cover = ["--tmpfs", path] if os.path.isdir(path) else ["--ro-bind", "/dev/null", path]
    return {
        ("allow", "file-read* file-write*"): ["--bind", path, path],
        ("allow", "file-read*"): ["--bind", path, path],  # Only a later rule makes it read-only.
        ("deny", "file-write*"): ["--ro-bind", path, path],
        ("deny", "file-read* file-write*"): cover,
    }[verb, operations]


def main():
    options, command = getopt.getopt(sys.argv[1:], "p:D:")
    parameters = dict(value.split("=", 1) for flag, value in options if flag == "-D")
    mounts = [word for line in dict(options)["-p"].splitlines() for word in mounts_of(line, parameters)]
    os.execvp("bwrap", ["bwrap", *mounts, "--cap-drop", "ALL", "--", *command])


main()
