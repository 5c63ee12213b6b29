"""Settings, read once at an entry point and passed down."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.errors import InvalidSettings

_KEYS = ("personal", "user")
_HOST_VARIABLES = {"CLAUDE_CODE_SESSION_ID": "claude", "CODEX_THREAD_ID": "codex", "GEMINI_SESSION_ID": "gemini"}


@dataclass(frozen=True)
class Settings:
    """What the process environment and `config.toml` say."""

    home: Path
    personal: Path
    user: str
    agent: str | None = None
    editor: str | None = None

    @property
    def state(self) -> Path:
        """Durable data that belongs to this machine."""
        return self.home / "state"

    @property
    def cache(self) -> Path:
        """Data that can be deleted at any time."""
        return self.home / "cache"


def load_settings(environ: Mapping[str, str]) -> Settings:
    """Read the settings. Raises InvalidSettings if `config.toml` is malformed."""
    home = Path(environ.get("CONTINUUM_HOME") or "~/.continuum").expanduser().resolve()
    values = _read_file(home / "config.toml")
    host = next((name for variable, name in _HOST_VARIABLES.items() if environ.get(variable)), None)
    return Settings(
        home=home,
        personal=(home / Path(values.get("personal") or "personal").expanduser()).resolve(),
        user=values.get("user") or _login_name(),
        agent=environ.get("CONTINUUM_AGENT") or host,
        editor=environ.get("VISUAL") or environ.get("EDITOR"),
    )


def _read_file(file: Path) -> dict[str, str]:
    if not file.exists():
        return {}
    import tomllib

    try:
        values = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InvalidSettings(f"{file} cannot be read: {error}.", "Correct the file, saved as UTF-8.") from error
    values = {key.lower(): value for key, value in values.items()}
    for key, value in values.items():
        # A mistyped `personal` would otherwise hide every personal note without a word.
        if key not in _KEYS:
            raise InvalidSettings(f"{file} has an unknown setting, {key}.", f"Use {' or '.join(_KEYS)}.")
        if not isinstance(value, str):
            raise InvalidSettings(f"In {file}, {key} must be text.", "Put the value in quotes.")
    return values


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under an id that has no name
        return "unknown"
