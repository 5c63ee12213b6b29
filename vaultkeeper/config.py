"""Settings, read once at an entry point and passed down."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from vaultkeeper.errors import InvalidSettings

_KEYS = ("personal", "user", "embeddings.provider", "embeddings.model", "embeddings.url", "embeddings.key_variable")
_OPENAI = "https://api.openai.com/v1"
_HOST_VARIABLES = {
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_SESSION_ID": "gemini",
    "GEMINI_CLI": "gemini",
}


class Provider(StrEnum):
    """Where an embedding model runs."""

    LOCAL = "local"
    OLLAMA = "ollama"
    OPENAI = "openai"


_DEFAULT_MODELS_AND_URLS = {
    Provider.LOCAL: ("Xenova/all-MiniLM-L6-v2", ""),
    Provider.OLLAMA: ("nomic-embed-text", "http://127.0.0.1:11434"),
    Provider.OPENAI: ("text-embedding-3-small", _OPENAI),
}


@dataclass(frozen=True)
class EmbeddingSettings:
    """The model behind semantic search. `key` is the value of `key_variable`, and is never stored or shown."""

    provider: Provider
    model: str
    url: str
    key_variable: str
    key: str = field(repr=False)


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
    confined: bool = False
    """Whether to refuse paths in other environments' projects, as the MCP server does."""

    @property
    def acting(self) -> str:
        """Who is acting: the agent, else the user."""
        return self.agent or self.user

    @property
    def state(self) -> Path:
        """Durable data that belongs to this machine."""
        return self.home / "state"

    @property
    def daemon(self) -> Path:
        """The daemon's socket, lock and log."""
        return self.state / "daemon"

    @property
    def cache(self) -> Path:
        """Data that can be deleted at any time."""
        return self.home / "cache"


def load_settings(environ: Mapping[str, str]) -> Settings:
    """Read the settings. Raises InvalidSettings if `config.toml` is malformed."""
    home = Path(environ.get("CONTINUUM_HOME") or "~/.continuum").expanduser().resolve()
    values = _read_file(home / "config.toml")
    host = next((name for variable, name in _HOST_VARIABLES.items() if environ.get(variable)), None)
    table = {key.partition(".")[2]: value for key, value in values.items() if key.startswith("embeddings.")}
    return Settings(
        home=home,
        personal=(home / Path(values.get("personal") or "personal").expanduser()).resolve(),
        user=values.get("user") or _login_name(),
        agent=environ.get("CONTINUUM_AGENT") or host,
        host=host,
        editor=environ.get("VISUAL") or environ.get("EDITOR"),
        embeddings=embedding_settings(table, environ) if table else None,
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


def _read_file(file: Path) -> dict[str, str]:
    if not file.exists():
        return {}
    import tomllib

    try:
        values = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InvalidSettings(f"{file} cannot be read: {error}.", "Correct the file, saved as UTF-8.") from error
    values = {
        f"{key}.{inner}".lower().rstrip("."): value
        for key, table in values.items()
        for inner, value in (table if isinstance(table, dict) else {"": table}).items()
    }
    for key, value in values.items():
        # A mistyped `personal` would otherwise hide every personal note without a word.
        if key not in _KEYS:
            raise InvalidSettings(f"{file} has an unknown setting, {key}.", f"Use one of: {', '.join(_KEYS)}.")
        if not isinstance(value, str):
            raise InvalidSettings(f"In {file}, {key} must be text.", "Put the value in quotes.")
    return values


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        return "unknown"
