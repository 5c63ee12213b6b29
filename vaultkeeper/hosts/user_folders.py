"""Where a host keeps a user's own files."""

from collections.abc import Mapping
from pathlib import Path


def user_folder(environ: Mapping[str, str], variable: str, usual: str) -> Path:
    """Return the folder that a variable names, or else the usual one under the user's home."""
    return Path(environ.get(variable) or Path.home() / usual)
