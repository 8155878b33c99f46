"""The error that reading and resolving the config raise. `load` adds the file and the line."""


class Problem(Exception):
    """Something wrong with the key at one place, such as `projects[0].metric.name`."""

    def __init__(self, place: str, message: str) -> None:
        if place:
            message = f"{place}: {message}"
        super().__init__(message)
        self.place = place
