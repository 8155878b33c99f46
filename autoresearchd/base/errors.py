"""Failures that are expected, and so are shown as a message rather than a traceback."""


class Failure(Exception):
    """Something could not be done. The message gives the cause and the next step."""

    exit_code = 1


class UsageError(Failure):
    """The command line or the config is wrong."""

    exit_code = 2


class Blocked(Failure):
    """A project cannot run until a person changes something."""


class NoRoom(Blocked):
    """A disk is full. That may pass without the project or its config changing."""


class Misconfigured(Blocked):
    """A project's config is wrong in a way that only its repository shows."""

    exit_code = 2


class FailOn(Failure):
    """A finding is at least as grave as `--fail-on` allows."""

    exit_code = 3
