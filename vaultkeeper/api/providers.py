"""`memory.providers` and `memory.config`."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from vaultkeeper.providers import selection, settings
from vaultkeeper.providers.selection import ListedProvider
from vaultkeeper.store.context import Context

if TYPE_CHECKING:
    from vaultkeeper.providers.chat import Reply


class Providers:
    """This machine's chat models."""

    def __init__(self, context: Context) -> None:
        self._context = context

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
        context = self._context
        table = {"kind": kind, "model": model, "url": url, "key_variable": key_variable}
        context.settings = selection.add_provider(
            context.settings, context.reporter, name, table | {"timeout": None if timeout is None else str(timeout)}
        )
        return selection.listed(context.settings, selection.provider_named(context.settings, name))

    def list(self) -> builtins.list[ListedProvider]:
        """Return them all."""
        return [selection.listed(self._context.settings, each) for each in self._context.settings.providers]

    def test(self, name: str) -> ListedProvider:
        """Ask it for one word."""
        return selection.test_provider(self._context.settings, name)

    def remove(self, name: str) -> ListedProvider:
        """Remove one, and return it as it was."""
        context = self._context
        was = selection.listed(context.settings, selection.provider_named(context.settings, name))
        context.settings = selection.remove_provider(context.settings, context.reporter, name)
        return was

    def ask(self, name: str, text: str, *, mode: str = "normal") -> Reply:
        """Send it a text along with the briefing of that size."""
        from vaultkeeper.briefing.model_questions import ask_model

        return ask_model(self._context, name, text, mode)


class Config:
    """`config.toml`. Keys are dotted, and values are text."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def get(self, key: str) -> str | None:
        """Return a setting, or None if it is not set."""
        return settings.value_of(self._context.settings, key)

    def set(self, key: str, value: str | None) -> str | None:
        """Change a setting, or with None or "" remove it, and return it as it is then."""
        self._context.settings = settings.change(self._context.settings, self._context.reporter, {key: value})
        if key.strip().lower() == "user":
            from vaultkeeper.sync.name_changes import follow_chosen_name

            follow_chosen_name(self._context)
        return self.get(key)

    def list(self) -> dict[str, str]:
        """Return every setting that has a value."""
        return settings.all_values(self._context.settings)
