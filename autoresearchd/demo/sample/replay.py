"""The demo's scripted agent: it applies the prepared patch that has the experiment's number."""

import json
import os
import subprocess
from pathlib import Path

patch = Path(__file__).parent / "patches" / f"{os.environ['AUTORESEARCH_EXPERIMENT']}.patch"
description = patch.read_text().split("\n")[0]
print(f"scripted agent, no model: applying {patch.name}", flush=True)
subprocess.run(["git", "apply", str(patch)], check=True)
print(json.dumps({"description": description}))
