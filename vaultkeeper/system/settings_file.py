"""Changing `config.toml` while its comments and order stay as the user left them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from vaultkeeper.config import Settings, parsed_copy
from vaultkeeper.system.files import write_atomically


def save_values(settings: Settings, values: Mapping[str, object]) -> None:
    """Set values by dotted key, or with None remove them, and any table that this empties.

    The caller holds the write lock.
    """
    import tomllib

    import tomlkit

    def put(table: Any, names: list[str], value: object) -> None:
        name = next((key for key in table if key.lower() == names[0]), names[0])
        if names[1:] and (name in table or value is not None):
            put(table.setdefault(name, tomlkit.table(is_super_table=len(names) > 2)), names[1:], value)
        elif value is not None:
            table[name] = value
        if name in table and value is None and not (names[1:] and table[name]):
            del table[name]

    file = (settings.home / "config.toml").resolve()
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    for key, value in values.items():
        put(document, key.split("."), value)
    text = tomlkit.dumps(document)
    write_atomically(file, text.encode())
    with suppress(OSError, TypeError):  # it only saves time
        write_atomically(parsed_copy(settings.home), json.dumps([text, tomllib.loads(text)]).encode())
