"""What the protocol cannot ask for, said to the well-known agents by variable. Other agents ignore these."""

import json
from collections.abc import Mapping

from autoresearchd.base.text import json_object

_FIXED = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_PROJECT_CONFIG": "1",  # An author could have written it.
}


def variables(env: Mapping[str, str], *, research: bool) -> dict[str, str]:
    """OpenCode uses its tools without asking, so some have to be taken from it."""
    denied = ["task", "question"]  # A sub-agent's cost is left out of its report, and nobody is there to answer.
    if not research:
        denied += ["webfetch", "websearch"]
    users_rules = json_object(env.get("OPENCODE_PERMISSION", ""))
    return _FIXED | {"OPENCODE_PERMISSION": json.dumps(users_rules | dict.fromkeys(denied, "deny"))}
