"""The small model that `init` and `connect` set up: whether it is wanted, and what to say while it is missing."""

from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.providers.model_files import has_runtime, no_runtime
from vaultkeeper.system.files import make_private_folders, writing_to


def is_declined(settings: Settings) -> bool:
    """Tell whether the user wants no model downloaded, and no reminder of it."""
    return settings.no_model or _refusal(settings).exists()


def set_declined(settings: Settings, *, declined: bool) -> None:
    """Record a refusal or take it back. It is not in `config.toml`, since 0.2.0 refuses a setting that it lacks."""
    with writing_to(settings.home):
        if declined:
            make_private_folders(settings.home, settings.state)
            _refusal(settings).touch()
        else:
            _refusal(settings).unlink(missing_ok=True)


def why_missing(settings: Settings) -> ModelUnavailable | None:
    """Return why search is by keyword only, unless there is a model or the user has declined one."""
    if settings.embeddings or is_declined(settings):
        return None
    if not has_runtime():
        return no_runtime()
    return ModelUnavailable(
        "The model that finds notes in other words is not set up.", "`continuum embeddings enable` downloads it."
    )


def _refusal(settings: Settings) -> Path:
    return settings.state / "no-model"
