"""Getting a machine and a project ready: `init`, `doctor` and `install`."""
