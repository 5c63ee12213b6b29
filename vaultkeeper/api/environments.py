"""`memory.env`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from vaultkeeper.memory.reach import Reach

if TYPE_CHECKING:
    from vaultkeeper.environments.bindings import ListedEnvironment
    from vaultkeeper.environments.places import Place


class Environments:
    """This machine's environments, and this project's binding."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def list(self) -> builtins.list[ListedEnvironment]:
        """Return every environment with its projects."""
        from vaultkeeper.environments.bindings import list_environments

        return list_environments(self._reach.settings)

    def resolve(self) -> Place:
        """Return the project, workspace and environment that this folder belongs to."""
        return self._reach.place()

    def bind(self, environment: str, *, project: str | None = None) -> Place:
        """Bind this project to an existing environment, under its folder's name or `project`."""
        from vaultkeeper.environments.bindings import bind

        return bind(self._reach.settings, self._reach.writer, self._reach.start, environment, project)

    def unbind(self) -> Place:
        """Unbind this project and return what it belonged to. No note is touched."""
        from vaultkeeper.environments.bindings import unbind

        return unbind(self._reach.settings, self._reach.writer, self._reach.start)
