#!/bin/sh
# A `before` hook: points the agent at the files that people have changed most of late, where fresh slowness tends to be.
#
#   hooks: {before: sh ~/.claude/hooks/before-hot-files.sh}
#
# It runs in the project's folder. What it prints goes into the next prompt.

files=$(git log -n 200 --relative --name-only --format= --invert-grep --grep='^Autoresearch-Project: ' -- . |
  sort | uniq -c | sort -rn | head -n 8)
if [ -n "$files" ]; then
  echo "The files that people have changed most often in their last 200 commits:"
  echo "$files"
fi
