"""`status`: what is going on, and what needs the user."""
