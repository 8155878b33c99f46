"""The service managers, and what each has to offer."""

from pathlib import Path
from typing import Protocol

from autoresearchd.base import system
from autoresearchd.base.system import ServiceManager
from autoresearchd.daemon.service import launchd, systemd


class Service(Protocol):
    """A module that has one manager run the daemon. Whatever asks the manager may raise Failure."""

    def file(self) -> Path:
        """The file that describes the service to the manager."""

    def render(self, config: Path) -> bytes:
        """What that file should hold, for this machine's program, config and environment."""

    def is_possible(self) -> bool:
        """Whether the manager is installed."""

    def is_ours(self) -> bool:
        """Whether the file is there, and for this Claude folder. A user has one service, but may have more folders."""

    def runs(self, config: Path) -> bool:
        """Whether the file is ours, and starts the daemon with this config."""

    def program(self) -> str | None:
        """The program that the file starts, if it names one by its path."""

    def is_usable(self) -> bool:
        """Whether the file is ours, and the manager is there to start and stop it."""

    def enable(self, *, is_changed: bool) -> None:
        """Have it start at login. If the file has changed, a service that is running starts anew."""

    def remove(self) -> None:
        """End the service and delete its file. This works with no manager too."""

    def start(self) -> None:
        """Return once a daemon runs."""

    def stop(self) -> None:
        """End the service, and call off a restart that is due."""

    def problem(self) -> str | None:
        """Why the manager would not run it, and the fix."""


_SERVICES: dict[ServiceManager, Service] = {ServiceManager.SYSTEMD: systemd, ServiceManager.LAUNCHD: launchd}

SERVICE = _SERVICES[system.THIS.service_manager]
