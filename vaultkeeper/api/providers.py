"""`memory.providers` and `memory.config`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from vaultkeeper.memory.reach import Reach
from vaultkeeper.providers import choosing, settings
from vaultkeeper.providers.choosing import ListedProvider

if TYPE_CHECKING:
    from vaultkeeper.providers.chat import Reply


class Providers:
    """This machine's chat models."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def add(
        self,
        name: str,
        *,
        kind: str | None = None,
        model: str | None = None,
        url: str | None = None,
        key_variable: str | None = None,
        timeout: int | None = None,
    ) -> ListedProvider:
        """Add or replace one. `kind` is ollama, openrouter, openai or claude. Nothing is contacted."""
        reach = self._reach
        table = {"kind": kind, "model": model, "url": url, "key_variable": key_variable}
        reach.settings = choosing.add_provider(
            reach.settings, reach.reporter, name, table | {"timeout": None if timeout is None else str(timeout)}
        )
        return choosing.listed(reach.settings, choosing.provider_named(reach.settings, name))

    def list(self) -> builtins.list[ListedProvider]:
        """Return them all."""
        return [choosing.listed(self._reach.settings, each) for each in self._reach.settings.providers]

    def test(self, name: str) -> ListedProvider:
        """Ask it for one word."""
        return choosing.test_provider(self._reach.settings, name)

    def remove(self, name: str) -> ListedProvider:
        """Remove one, and return it as it was."""
        reach = self._reach
        was = choosing.listed(reach.settings, choosing.provider_named(reach.settings, name))
        reach.settings = choosing.remove_provider(reach.settings, reach.reporter, name)
        return was

    def ask(self, name: str, text: str, *, mode: str = "normal") -> Reply:
        """Send it a text along with the briefing of that size."""
        from vaultkeeper.briefing.asking import ask_model

        return ask_model(self._reach, name, text, mode)


class Config:
    """`config.toml`. Keys are dotted, and values are text."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def get(self, key: str) -> str | None:
        """Return a setting, or None if it is not set."""
        return settings.value_of(self._reach.settings, key)

    def set(self, key: str, value: str | None) -> str | None:
        """Change a setting, or with None or "" remove it, and return it as it is then."""
        self._reach.settings = settings.change(self._reach.settings, self._reach.reporter, {key: value})
        return self.get(key)

    def list(self) -> dict[str, str]:
        """Return every setting that has a value."""
        return settings.all_values(self._reach.settings)
