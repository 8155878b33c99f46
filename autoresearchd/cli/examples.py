"""The examples at the end of each help text."""

# What is typed after `autoresearchd`, and what it does. Each is shown in its command's help.
_EXAMPLES = {
    "init": "The repository that you are in, with questions",
    "init ~/.claude": "Your skills and instructions",
    "init --yes --benchmark 'make test' --scope src/": "With no questions",
    "workload billing 'Pricing a month of invoices'": "For a project with no benchmark",
    "install --dry-run": "See what would change",
    "install --no-service": "Start only with Claude Code",
    "completion bash >> ~/.bashrc": "For bash 4.4 or later",
    "completion zsh >> ~/.zshrc": "For zsh, after compinit",
    "completion fish > ~/.config/fish/completions/autoresearchd.fish": "For fish",
    "run billing -n 1": "One experiment",
    "run audit --diff --fail-on high": "In CI, for a project in `mode: security`",
    "report --html report.html --watch": "A page that stays up to date",
    "log billing --status keep --since 12h": "Last night's wins",
    "log --follow": "Experiments as they end",
    "show billing 7": "Why experiment 7 won or lost",
    "compare billing main my-branch": "Is your branch faster?",
    "friction": "What you keep having to tell Claude",
    "config --schema > autoresearch.schema.json": "For your editor",
    "steer billing 'Leave the public API alone'": "Add to every later prompt",
    "idea billing 'Cache the tax table'": "Have this tried next",
    "idea billing --drop 3": "Reject idea 3",
    "answer billing narrow src/tax": "Keep a stuck project to one folder",
    "answer billing --question 7 'Yes, it may change'": "Reply to the agent of experiment 7",
    "retry billing": "The undecided experiments, now that the machine is quiet",
    "retry billing 4 9": "These two, whatever they lost for",
    "finalize billing --join 3,7": "With experiments 3 and 7 on one branch",
    "export billing --format tsv > results.tsv": "For a spreadsheet",
}
_FIRST_STEPS = {
    "demo": "See it work, with no login",
    "init ~/work/billing": "Add a project",
    "start": "Let it work in the background",
    "status": "See what was won, and what needs you",
    "log --help": "Each command has help of its own",
}


_KEEP_LINES = "\b"  # click does not wrap a paragraph that starts with a backspace.


def first_steps() -> str:
    return _as_epilog(_FIRST_STEPS)


def of_command(name: str | None) -> str | None:
    examples = {typed: meaning for typed, meaning in _EXAMPLES.items() if typed.split()[0] == name}
    if not examples:
        return None
    return _as_epilog(examples)


def _as_epilog(examples: dict[str, str]) -> str:
    lines = [_KEEP_LINES, "Examples:"]
    for typed, meaning in examples.items():
        lines.append(f"  # {meaning}")
        lines.append(f"  autoresearchd {typed}")
    return "\n".join(lines)
