"""Which previous versions of a note an agent may have, and in what form."""

from collections.abc import Set
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.system.files import write_atomically, writing_to
from vaultkeeper.vault.audience import Audience, standing_of
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.readable import readable_text
from vaultkeeper.vault.text import decode
from vaultkeeper.vault.versions import Version, masked_file
from vaultkeeper.vault.writer import Writer


def versions_for_agents(
    settings: Settings, vault: Vault, path: str, versions: list[Version], hidden_keys: Set[str]
) -> list[Version]:
    """Leave out the versions that were private or copy a hidden note, and all from before.

    That may be what was cut out to show the note.
    """
    ledger, found = Ledger(settings), []
    for version in versions:
        standing = standing_of(vault, parse_note(vault, path, version.file.read_bytes()))
        if standing.audience is Audience.NOBODY or not standing.sources.isdisjoint(hidden_keys):
            break
        if version.file.stat().st_mtime <= ledger.last_hidden(standing.identity):
            break
        found.append(version)
    return found


def file_to_read(settings: Settings, file: Path, hidden_keys: Set[str]) -> Path:
    """Return a version's file, or for an agent a copy with masks if it needs any. Raises CannotWrite."""
    if not settings.sees_as_agent:
        return file
    text = decode(file.read_bytes())
    readable = readable_text(text, hidden_keys)
    if readable == text:
        return file
    with Writer(settings).locked(), writing_to(settings.state):
        if file.exists():  # a purge may have come first
            write_atomically(masked_file(file), readable.encode())
    return masked_file(file)
