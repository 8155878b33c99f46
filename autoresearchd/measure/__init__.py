"""Running a project's commands on two commits, and reading numbers and errors from them."""
