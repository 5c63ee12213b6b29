"""Settings, read once at an entry point and passed down."""

import json
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import InvalidSettings
from vaultkeeper.quick_dataclasses import dataclass, replace
from vaultkeeper.real_paths import real_path

BRIEFING_SIZES = ("compact", "normal", "deep")
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
JOBS = ("digest", "profile", "extract")
KEYS = (
    *("personal", "user", "embeddings.provider", "embeddings.model", "embeddings.url", "embeddings.key_variable"),
    *(f"providers.NAME.{key}" for key in ("kind", "model", "url", "key_variable", "timeout")),
    *(f"models.{job}" for job in JOBS),
    *("capture.enabled", "extract.at_session_end", "ui.port"),
    *(f"adapters.NAME.{key}" for key in ("command", "headless", "interactive", "edit", "read_only")),
    *(f"adapters.NAME.{key}" for key in ("request_options", "escape", "colour", "color")),
)
CAPTURE_DAYS = 90
"""How long after its last turn a captured conversation is kept."""
CAPTURE_MEGABYTES = 20
"""How much of them a project keeps."""
_SWITCH_KEYS = ("capture.enabled", "extract.at_session_end")
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_OPENAI = "https://api.openai.com/v1"


class Provider(StrEnum):
    """Where an embedding model runs."""

    LOCAL = "local"
    OLLAMA = "ollama"
    OPENAI = "openai"


_DEFAULT_MODELS_AND_URLS = {
    Provider.LOCAL: (DEFAULT_MODEL, ""),
    Provider.OLLAMA: ("nomic-embed-text", "http://127.0.0.1:11434"),
    Provider.OPENAI: ("text-embedding-3-small", _OPENAI),
}


class ChatKind(StrEnum):
    """How a chat model is reached."""

    OLLAMA = "ollama"
    OPENROUTER = "openrouter"
    OPENAI = "openai"
    CLAUDE = "claude"


# A service's usual key goes to that service alone, unless the user names its variable for another endpoint.
_URLS_AND_VARIABLES = {
    ChatKind.OLLAMA: ("http://127.0.0.1:11434", ""),
    ChatKind.OPENROUTER: ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    ChatKind.OPENAI: (_OPENAI, "OPENAI_API_KEY"),
    ChatKind.CLAUDE: ("", ""),
}


class ChatSettings(NamedTuple):
    """A provider. `key` is the value of `key_variable`, and is never stored or shown."""

    name: str
    kind: ChatKind
    model: str
    url: str
    key_variable: str
    key: str
    timeout: int

    def __repr__(self) -> str:
        return f"ChatSettings({self.name}, {self.kind}, {self.model}, {self.url})"


class EmbeddingSettings(NamedTuple):
    """The model behind semantic search. `key` is the value of `key_variable`, and is never stored or shown."""

    provider: Provider
    model: str
    url: str
    key_variable: str
    key: str

    def __repr__(self) -> str:
        return f"EmbeddingSettings({self.provider}, {self.model}, {self.url})"


@dataclass(frozen=True)
class Settings:
    """What the process environment and `config.toml` say."""

    home: Path
    personal: Path
    user: str
    agent: str | None = None
    editor: str | None = None
    embeddings: EmbeddingSettings | None = None
    host: str | None = None
    """The agent CLI that this process runs under, as far as its environment tells."""
    conversation: str | None = None
    """The host's id for the conversation that is acting, or whose subagent is, if the host tells it."""
    subagent: str | None = None
    """The host's id for the subagent that is acting, if one is."""
    shares_process: bool = False
    """Whether other conversations, which are other holders, may run in the host's process."""
    client: str | None = None
    """The process that calls over a socket, and stands in for this one. It is "" for one that cannot be seen."""
    confined: bool = False
    """Whether to refuse paths in other environments' projects, as the MCP server does."""
    is_served: bool = False
    """Whether the answers go out over HTTP, where a person cannot be told from an agent that has the token."""
    providers: tuple[ChatSettings, ...] = ()
    models: tuple[tuple[str, str], ...] = ()
    """Each job that a provider is chosen for, and its name."""
    extract_at_session_end: bool = False
    captures: bool = True
    """Whether the hooks keep conversations as searchable history."""
    ui_port: int | None = None
    """Where the daemon serves the Control Center, if it does."""
    adapters: tuple[tuple[str, str, str], ...] = ()
    """The name, key and value of each setting of an adapter."""
    no_model: bool = False
    """Whether the process's variables decline the default model."""

    def model_for(self, job: str) -> ChatSettings | None:
        """Return the provider that is chosen for one of JOBS."""
        return next((each for each in self.providers if (job, each.name) in self.models), None)

    @property
    def acting(self) -> str:
        """Who is acting: the agent, else the user."""
        return self.agent or self.user

    @property
    def sees_as_agent(self) -> bool:
        """Whether hidden notes, their names and their copies are kept from the caller. `agent` says only who acts."""
        return bool(self.agent) or self.is_served

    @property
    def state(self) -> Path:
        """Durable data that belongs to this machine."""
        return self.home / "state"

    @property
    def write_lock(self) -> Path:
        """The lock under which every note is written."""
        return self.state / "write.lock"

    @property
    def daemon(self) -> Path:
        """The daemon's socket, lock and log."""
        return self.state / "daemon"

    @property
    def worktrees(self) -> Path:
        """Where lanes are checked out."""
        return self.home / "worktrees"

    @property
    def cache(self) -> Path:
        """Data that can be deleted at any time."""
        return self.home / "cache"


def read_settings(environ: Mapping[str, str], host: str | None) -> Settings:
    """Read the settings of a process under a host, or under none. `hosts.detection.load_settings` finds out which.

    Raises InvalidSettings if `config.toml` is malformed.
    """
    home = Path(real_path(Path(environ.get("CONTINUUM_HOME") or "~/.continuum").expanduser()))
    agent = environ.get("CONTINUUM_AGENT") or host
    editor = environ.get("VISUAL") or environ.get("EDITOR")
    no_model = environ.get("CONTINUUM_NO_MODEL", "").lower() not in ("", "0", "false", "off", "no")
    settings = Settings(home, home, "", agent, editor, host=host, no_model=no_model)
    return with_values(settings, read_values(home), environ)


def with_values(settings: Settings, values: Mapping[str, str], environ: Mapping[str, str]) -> Settings:
    """Return the settings as they are with these values in `config.toml`. Raises InvalidSettings."""
    names = dict.fromkeys(key.partition(".")[0] for key in _table(values, "providers"))
    models = _chosen_models(_table(values, "models"), names)
    embeddings = None
    if table := _table(values, "embeddings"):
        embeddings = embedding_settings(table, environ)
    ui_port = None
    if port := values.get("ui.port"):
        ui_port = int(typed_setting("ui.port", port))
    adapters = []
    for dotted, value in _table(values, "adapters").items():
        adapter, _, key = dotted.partition(".")
        adapters.append((adapter, key, value))
    extracts = typed_setting("extract.at_session_end", values.get("extract.at_session_end") or "no")
    captures = typed_setting("capture.enabled", values.get("capture.enabled") or "yes")
    return replace(
        settings,
        personal=Path(real_path(settings.home / Path(values.get("personal") or "personal").expanduser())),
        user=values.get("user") or _login_name(),
        embeddings=embeddings,
        providers=tuple(_chat_settings(name, _table(values, f"providers.{name}"), environ) for name in names),
        models=models,
        ui_port=ui_port,
        adapters=tuple(adapters),
        extract_at_session_end=bool(extracts),
        captures=bool(captures),
    )


def with_current_choices(settings: Settings, environ: Mapping[str, str]) -> Settings:
    """Return the settings with the embedding model and the user's name that are chosen by now.

    Another process may have set either. Raises InvalidSettings.
    """
    values = read_values(settings.home)
    embeddings = with_values(settings, values, environ).embeddings
    return replace(settings, embeddings=embeddings, user=values.get("user") or settings.user)


def _table(values: Mapping[str, str], name: str) -> dict[str, str]:
    """Return the values under a dotted name, by the rest of their keys."""
    return {key.removeprefix(f"{name}."): value for key, value in values.items() if key.startswith(f"{name}.")}


def _chosen_models(table: Mapping[str, str], providers: Container[str]) -> tuple[tuple[str, str], ...]:
    models = tuple((job, name.lower()) for job, name in table.items() if name)
    for job, name in models:
        if name not in providers:
            raise InvalidSettings(
                f"models.{job} names {name!r}, which is no provider.", "`continuum providers add` adds one."
            )
    return models


def is_setting(key: str) -> bool:
    """Tell whether a dotted key is one of KEYS."""
    first, *rest = key.split(".")
    return key in KEYS or (len(rest) == 2 and f"{first}.NAME.{rest[1]}" in KEYS)


def typed_setting(key: str, text: str) -> str | int | bool:
    """Return a value as the type that its setting has. Raises InvalidSettings."""
    if key.endswith(".timeout"):
        if not (text.isascii() and text.isdecimal() and 0 < int(text[:9]) < 100_000):
            raise InvalidSettings(f"{key} must be a whole number of seconds.")
        return int(text)
    if key == "ui.port":
        if not (text.isascii() and text.isdecimal() and 0 < int(text[:9]) < 65536):
            raise InvalidSettings(f"{key} must be a port's number.")
        return int(text)
    if key in _SWITCH_KEYS:
        if text.lower() not in _SWITCHES:
            raise InvalidSettings(f"{key} must be true or false.")
        return _SWITCHES[text.lower()]
    return text


def _chat_settings(name: str, table: Mapping[str, str], environ: Mapping[str, str]) -> ChatSettings:
    if (kind := (table.get("kind") or name).lower()) not in tuple(ChatKind):
        raise InvalidSettings(
            f"The `kind` of the provider {name} is missing or unknown.", f"Use one of: {', '.join(ChatKind)}."
        )
    if kind != ChatKind.CLAUDE and not table.get("model"):
        raise InvalidSettings(
            f"The provider {name} needs a model.",
            Advice("Name one with ", Argument("model"), ", or as `model` in config.toml."),
        )
    if kind == ChatKind.CLAUDE and (table.get("url") or table.get("key_variable")):
        raise InvalidSettings(f"The provider {name} runs the `claude` command, which takes no URL and no key.")
    usual_url, usual_variable = _URLS_AND_VARIABLES[ChatKind(kind)]
    url = (table.get("url") or usual_url).rstrip("/")
    variable = table.get("key_variable") or (usual_variable if url == usual_url else "")
    timeout = int(typed_setting(f"providers.{name}.timeout", table.get("timeout") or "120"))
    return ChatSettings(
        name, ChatKind(kind), table.get("model", ""), url, variable, environ.get(variable, "").strip(), timeout
    )


def embedding_settings(table: Mapping[str, str], environ: Mapping[str, str]) -> EmbeddingSettings:
    """Fill in the defaults of an `[embeddings]` table. Raises InvalidSettings."""
    name = table.get("provider", Provider.LOCAL).lower()
    if name not in tuple(Provider):
        raise InvalidSettings(f"In config.toml, {name!r} is not a provider.", f"Use one of: {', '.join(Provider)}.")
    model, url = _DEFAULT_MODELS_AND_URLS[Provider(name)]
    url = table.get("url") or url
    # OpenAI's key goes to OpenAI alone, unless the user names its variable for another endpoint.
    variable = table.get("key_variable") or ("OPENAI_API_KEY" if url.rstrip("/") == _OPENAI else "")
    return EmbeddingSettings(
        Provider(name), table.get("model") or model, url, variable, environ.get(variable, "").strip()
    )


def read_values(home: Path) -> dict[str, str]:
    """Return what `config.toml` sets, by dotted key and as text. Raises InvalidSettings."""
    if not (file := home / "config.toml").exists():
        return {}
    try:
        values = dict(_flattened(_parsed(home, file.read_text("utf-8-sig"))))
    except (OSError, ValueError) as error:
        raise InvalidSettings(f"{file} cannot be read: {error}.", "Correct the file, saved as UTF-8.") from error
    for key, value in values.items():
        # A mistyped `personal` would otherwise hide every personal note without a word.
        if not is_setting(key):
            raise InvalidSettings(f"{file} has an unknown setting, {key}.", f"Use one of: {', '.join(KEYS)}.")
        if not isinstance(value, str) and not (
            isinstance(value, int) and key.endswith((".timeout", ".port", *_SWITCH_KEYS))
        ):
            raise InvalidSettings(f"In {file}, {key} must be text.", "Put the value in quotes.")
    return {key: value if isinstance(value, str) else str(value).lower() for key, value in values.items()}


def parsed_copy(home: Path) -> Path:
    """Return the file that has, as JSON, the text that Continuum last saved in `config.toml` and its tables."""
    return home / "state" / "parsed-config.json"


def _parsed(home: Path, text: str) -> Mapping[str, object]:
    """Every command starts with this, and loading the TOML parser takes a thirtieth of a recall."""
    with suppress(OSError, ValueError, TypeError):
        saved_text, tables = json.loads(parsed_copy(home).read_bytes())
        if saved_text == text:
            return dict(tables)
    import tomllib

    return tomllib.loads(text)


def _flattened(table: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, list) and key.lower() in ("command", "headless", "interactive", "edit", "read_only"):
            import shlex

            value = shlex.join(map(str, value))
        if isinstance(value, dict):
            for rest, found in _flattened(value):
                yield f"{key.lower()}.{rest}".rstrip("."), found
        else:
            yield key.lower().rstrip("."), value


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        return "unknown"
