"""Properties merge by their values, so there two links must not be sent as one mask. Each mask gets a token.

A token is a hash of the link under a secret that stays on this machine. It is the same at each sync, and says nothing.
"""

import hmac
import os
import re
from contextlib import suppress
from pathlib import Path

from vaultkeeper.sync.mask_forms import ID_MASK, MASK, TOKEN_DIGITS, with_token
from vaultkeeper.sync.masked_links import links_in_header
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.location import state_folder

_SECRET_BYTES = 32


def with_tokens(folder: Path, sent: bytes, live: bytes) -> bytes:
    """Return a note of a synced folder as it is `sent`, with a token in each mask of its properties."""
    links = links_in_header(sent, live)
    if not links:
        return sent
    secret = _secret(folder)
    first_links: dict[str, str] = {}

    def tokened(mask: re.Match[str]) -> str:
        if mask.start() not in links:
            return mask[0]
        typed = links[mask.start()].typed
        if ID_MASK.fullmatch(mask[0]) and first_links.setdefault(mask[0], typed) == typed:
            return mask[0]  # its id tells it apart, but for another link to the same note
        digest = hmac.digest(secret, typed.encode(errors="surrogateescape"), "sha256")
        return with_token(mask[0], digest.hex()[:TOKEN_DIGITS])

    return MASK.sub(tokened, sent.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _secret(folder: Path) -> bytes:
    """Return the folder's secret, made at first use. To lose it costs nothing: the next sync sends new tokens."""
    file = state_folder(folder) / "mask-secret"
    with suppress(FileNotFoundError):
        if len(secret := file.read_bytes()) == _SECRET_BYTES:
            return secret
    secret = os.urandom(_SECRET_BYTES)
    if file.parent.is_dir():  # else the repository is the user's own, where nothing is sent with masks
        write_atomically(file, secret)
    return secret
