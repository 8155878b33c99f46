"""Taking the profiles that prompts show."""
