# What has no metric. Winners wait for `autoresearchd accept`.
# See docs/modes.md#judge.

projects:
  # Your skills, agents, commands and CLAUDE.md. First run `autoresearchd init ~/.claude`.
  - path: ~/.claude
    benchmarks: []
    time_limit_minutes: 5

  # A paper, which must still build.
  - path: ~/work/paper
    mode: judge
    goal: Make the introduction and the method easier to follow.
    scope: ["sections/"]
    benchmarks: ["latexmk -pdf -halt-on-error main.tex"]
    criteria:
      - A reader from a neighbouring field can follow it.
      - Each symbol is defined before it is used.

  # One skill, measured instead: the agent does each task under the old and the new version.
  - path: ~/.claude
    name: pdf-skill
    scope: ["skills/pdf/"]
    cases:
      - {prompt: Fill in form.pdf for the person in person.json, folder: ~/cases/form, check: python3 check.py}
      - {prompt: Merge the two reports, folder: ~/cases/merge, check: sh check.sh, holdout: true}

budget:
  daily_usd: 20
  experiment_usd: 8  # Cases need far more than the usual $2.
