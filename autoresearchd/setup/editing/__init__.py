"""Adding to the user's config, and leaving the rest of its text as it is."""
