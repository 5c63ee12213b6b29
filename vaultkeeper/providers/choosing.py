"""Reading and changing `config.toml`, its providers included."""

import os
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

from vaultkeeper import config
from vaultkeeper.config import ChatKind, ChatSettings, Settings
from vaultkeeper.errors import InvalidInput, InvalidSettings, NotFound
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.settings_file import save_values
from vaultkeeper.vault.secrets import find_secrets
from vaultkeeper.vault.writer import Writer

_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::([0-9]{1,5}))?(?:/[^\s?#]*)?")
_TEST_TOKENS = 16


@dataclass(frozen=True)
class ListedProvider:
    """`key_set` says whether its variable has a value; `jobs` are what it is chosen for; `seconds`, a test's time."""

    name: str
    kind: ChatKind
    model: str
    url: str
    key_variable: str
    key_set: bool
    on_this_machine: bool
    jobs: list[str]
    seconds: float | None = None


def check_url(url: str) -> None:
    """Raise InvalidInput unless it is an endpoint's address, with no credential in it."""
    if not ((match := _URL.fullmatch(url)) and int(match[1] or 0) < 65536):
        raise InvalidInput(
            "That is not an endpoint's URL.", "Write it like http://127.0.0.1:8080/v1, with no password or query."
        )


def all_values(settings: Settings) -> dict[str, str]:
    """Return what the file sets, with the defaults of the two plain settings."""
    return {"user": settings.user, "personal": str(settings.personal)} | config.read_values(settings.home)


def value_of(settings: Settings, key: str) -> str | None:
    """Return a setting, or None if it is not set. Raises InvalidInput for an unknown one."""
    return all_values(settings).get(_checked_key(key))


def change(settings: Settings, reporter: Reporter, changes: Mapping[str, str | None]) -> Settings:
    """Set some values, or with None or "" remove them, and return the new settings. Raises InvalidInput."""
    wanted = {_checked_key(key): (value or "").strip() or None for key, value in changes.items()}
    for key, value in wanted.items():
        _check_value(key, value or "")
    with Writer(settings).locked():
        values = {key: value for key, value in (config.read_values(settings.home) | wanted).items() if value}
        try:
            changed = config.with_values(settings, values, os.environ)
        except InvalidSettings as error:
            raise InvalidInput(error.message, error.remedy) from None
        save_values(settings, {key: value and config.typed_setting(key, value) for key, value in wanted.items()})
    for job, what in (("digest", "Journal entries"), ("profile", "Your personal notes"), ("extract", "Conversations")):
        if (
            wanted.get(f"models.{job}")
            and (chosen := changed.model_for(job))
            and not listed(changed, chosen).on_this_machine
        ):
            reporter.warn(f"{what} will be sent to {chosen.url or 'Anthropic'}.")
    if changed.personal != settings.personal:
        reporter.warn(f"Notes that are in {settings.personal} stay there; move them yourself.")
    return changed


def add_provider(settings: Settings, reporter: Reporter, name: str, table: Mapping[str, str | None]) -> Settings:
    """Add a provider, or replace the one of that name. Its kind defaults to its name."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,40}", name := name.lower()):
        raise InvalidInput("A provider's name is one short word, such as local.")
    kind = table.get("kind") or (
        name if name in tuple(ChatKind) else ChatKind.OPENAI.value if table.get("url") else None
    )
    if not kind:
        raise InvalidInput(f"Say what kind of provider {name} is.", f"Add --kind with one of: {', '.join(ChatKind)}.")
    return change(
        settings, reporter, {f"providers.{name}.{key}": value for key, value in {**table, "kind": kind}.items()}
    )


def remove_provider(settings: Settings, reporter: Reporter, name: str) -> Settings:
    """Remove a provider. What it was chosen for is done without a model again."""
    chosen, values = provider_named(settings, name), config.read_values(settings.home)
    jobs = [f"models.{job}" for job in listed(settings, chosen).jobs]
    return change(
        settings,
        reporter,
        dict.fromkeys([*jobs, *(key for key in values if key.startswith(f"providers.{chosen.name}."))]),
    )


def provider_named(settings: Settings, name: str) -> ChatSettings:
    """Raises NotFound."""
    for chosen in settings.providers:
        if chosen.name == name.lower():
            return chosen
    known = ", ".join(each.name for each in settings.providers)
    raise NotFound(
        f"No provider is called {name!r}.", f"There are: {known}." if known else "`continuum providers add` adds one."
    )


def listed(settings: Settings, chosen: ChatSettings, seconds: float | None = None) -> ListedProvider:
    """Describe a provider, without its key."""
    from vaultkeeper.providers.chat import chat_model

    jobs = [job for job in config.JOBS if settings.model_for(job) == chosen]
    local = chat_model(chosen).on_this_machine
    return ListedProvider(
        chosen.name, chosen.kind, chosen.model, chosen.url, chosen.key_variable, bool(chosen.key), local, jobs, seconds
    )


def test_provider(settings: Settings, name: str) -> ListedProvider:
    """Ask for one word, sending nothing of the user's. Raises ModelUnavailable."""
    from vaultkeeper.providers.chat import chat_model

    chosen, started = provider_named(settings, name), time.monotonic()
    chat_model(chosen).ask("Answer in one word.", "Say yes.", most_tokens=_TEST_TOKENS)
    return listed(settings, chosen, round(time.monotonic() - started, 2))


def _checked_key(key: str) -> str:
    if not config.is_setting(key := key.strip().lower().replace("key-variable", "key_variable")):
        raise InvalidInput(f"{key[:60]!r} is not a setting.", f"Use one of: {', '.join(config.KEYS)}.")
    return key


def _check_value(key: str, value: str) -> None:
    if value and key.endswith(".url"):
        check_url(value)
    is_name = (
        not key.endswith("key_variable")
        or not value
        or re.fullmatch(r"[A-Z_][A-Z0-9_]{0,60}", value)
        or value in os.environ
    )
    if not is_name or next(find_secrets(value), None) or not value.isprintable():
        raise InvalidInput(
            f"That cannot be the value of {key}.",
            "A key is never stored: give the name of the environment variable that has it.",
        )
