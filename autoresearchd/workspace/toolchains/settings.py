"""Other names for two functions of `table`."""

from autoresearchd.workspace.toolchains.table import cache_settings as caches_in
from autoresearchd.workspace.toolchains.table import fair_settings

__all__ = ["caches_in", "fair_settings"]
