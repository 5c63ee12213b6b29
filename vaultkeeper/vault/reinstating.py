"""Bringing back a memory that was superseded. It has to say so, since its successor's link alone would retire it."""

from contextlib import suppress

from vaultkeeper.errors import BrokenHeader
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import REINSTATED, is_retired
from vaultkeeper.vault.properties import value_form
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode


def in_place_of(current: bytes, new: bytes) -> bytes:
    """Return a note's new version, marked as reinstated if it is live and the current one is superseded."""
    if status_of(current) == "superseded" and not is_retired(status_of(new)):
        with suppress(BrokenHeader):
            return set_properties(new, {"status": REINSTATED}, path="")
    return new


def status_of(data: bytes) -> str:
    """Return the status that a note states, or ""."""
    return value_form("status", read_header(decode(data)).properties.first("status") or "")
