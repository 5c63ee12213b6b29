"""Hatch's hook for the dependencies. It leaves the model's runtime out where markers cannot see that it has no wheel.

Those are musl, an old glibc, a 32-bit Python on a 64-bit system, and a free-threaded Python outside Linux.
"""

import sys
import sysconfig
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

_WITH_A_WHEEL = {"manylinux_2_27_x86_64", "manylinux_2_27_aarch64", "win_amd64", "win_arm64"}


class Dependencies(MetadataHookInterface):
    """Makes the project's dependencies of the two lists in `pyproject.toml`."""

    def update(self, metadata: dict[str, Any]) -> None:
        """Set the dependencies for the Python that is building the package."""
        metadata["dependencies"] = list(self.config["always"])
        if _may_have_runtime():
            metadata["dependencies"] += self.config["runtime"]


def _may_have_runtime() -> bool:
    if sysconfig.get_config_var("Py_GIL_DISABLED") and sys.platform != "linux":
        return False
    return sys.platform == "darwin" or not _WITH_A_WHEEL.isdisjoint(platform_tags())
