"""Names from `claude_folder` and `command_words`, gathered in one place."""

from autoresearchd.workspace.claude_folder import CLAUDE_CONFIG, CLAUDE_FOLDERS
from autoresearchd.workspace.command_words import named_paths, recipe_paths, words

__all__ = ["CLAUDE_CONFIG", "CLAUDE_FOLDERS", "named_paths", "recipe_paths", "words"]
