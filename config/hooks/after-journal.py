#!/usr/bin/env python3
"""An `after` hook: keeps a journal of wins, and after a failed check reminds the next agent to run the checks.

    hooks: {after: python3 ~/.claude/hooks/after-journal.py ~/wins.md}

It gets one JSON line on stdin. What it prints goes into the next prompt.
"""

import json
import sys
from datetime import date

event = json.load(sys.stdin)
run, session = event["run_entry"], event["session"]

if run["status"] == "keep":
    with open(sys.argv[1], "a", encoding="utf-8") as journal:
        numbers = f"{session['metric_name']} {run['metric']}, from {session['baseline_metric']} at first"
        print(f"- {date.today()} #{run['run']} {run['description']}: {numbers}", file=journal)
elif run["status"] == "checks_failed":
    print(f"Experiment {run['run']} broke the checks. Run them yourself before you finish.")
