"""`doctor`: checks of the machine and of each project."""
