"""Telling from its file alone whether a claim can be read. The index does not say that of a hidden one."""

from vaultkeeper.vault.audience import legible
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.properties import value_form
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.text import decode


def is_damaged(file: str) -> bool:
    """Tell whether a claim's note is there, and neither has a header that can be read nor says that it is released."""
    try:
        text = decode(read_file(file).data)
    except FileNotFoundError:
        return False
    except Unreadable as error:
        text = decode(legible(error.start))
    header = read_header(text)
    if value_form("status", header.properties.first("status") or "") == "released":
        return False
    is_pushed_down = bool(header.properties.items) and not text.startswith("---")  # a private one is read all the same
    return not header.size and not is_pushed_down
