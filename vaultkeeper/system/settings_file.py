"""Changing `config.toml` while its comments and order stay as the user left them."""

from collections.abc import Mapping

from vaultkeeper.config import Settings
from vaultkeeper.system.files import write_atomically


def save_table(settings: Settings, name: str, table: Mapping[str, str] | None) -> None:
    """Replace one table, or with None remove it. The caller holds the write lock."""
    import tomlkit

    file = (settings.home / "config.toml").resolve()
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    for key in [key for key in document if key.lower() == name]:
        del document[key]
    if table:
        document[name] = dict(table)
    write_atomically(file, tomlkit.dumps(document).encode())
