"""`install` and `uninstall`: the hook, the status line, the skill and the unit."""
