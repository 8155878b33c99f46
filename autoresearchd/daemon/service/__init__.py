"""Starting the daemon at login, and again after a crash: by systemd on Linux, and by launchd on macOS."""
