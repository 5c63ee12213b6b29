"""Running the user's text editor."""

import os
import shlex
import subprocess
from pathlib import Path

from vaultkeeper.errors import ContinuumError


def run_editor(command: str | None, file: Path) -> None:
    """Open `file` in the editor and wait. The file's name never passes through a shell.

    Raises ContinuumError if the editor cannot start or reports failure.
    """
    windows = os.name == "nt"
    command = command or ("notepad" if windows else "vi")
    try:
        words = [word.strip('"') for word in shlex.split(command, posix=not windows)]
        status = subprocess.call([*words, file])
    except (OSError, ValueError) as error:
        raise ContinuumError(
            f"Cannot start the editor {command!r}: {error}.", "Set EDITOR, such as EDITOR='code --wait'."
        ) from error
    if status:
        raise ContinuumError(f"The editor {command!r} exited with status {status}, so the note is unchanged.")
