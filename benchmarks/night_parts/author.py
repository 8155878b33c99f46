"""The scripted agent: `python author.py PATCH_AS_JSON` makes the patch's edits in the working folder."""

import json
import sys
from pathlib import Path


def main() -> None:
    patch = json.loads(sys.argv[1])
    for edit in patch["edit"]:
        file = Path(edit["file"])
        file.write_bytes(file.read_bytes().replace(edit["old"].encode(), edit["new"].encode()))
    print(json.dumps({"description": patch["name"]}))


if __name__ == "__main__":
    main()
