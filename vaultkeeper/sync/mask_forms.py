"""What a link's mask looks like when it is sent: bare, or with a token, a blocker's label or both."""

import re

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.masks import BLOCKER_LABEL, HIDDEN_FILE, HIDDEN_LINK

TOKEN_DIGITS = 12
_TOKEN = rf"#[0-9a-f]{{{TOKEN_DIGITS}}}"
_OPENING = HIDDEN_LINK.removesuffix("]]")
_ENDING = rf"(?:{re.escape(BLOCKER_LABEL)})?\]\]"
ID_MASK = lazy_pattern(rf"\[\[[A-Z]-\w{{8}}(?:{_TOKEN})?{_ENDING}")
_LINK_MASK = rf"{re.escape(_OPENING)}(?:{_TOKEN})?{_ENDING}"
_FILE_MASK = rf"{re.escape(HIDDEN_FILE)}(?:{_TOKEN})?"
MASK = lazy_pattern(f"{_LINK_MASK}|{ID_MASK.pattern}|{_FILE_MASK}")


def with_token(mask: str, token: str) -> str:
    """Return a bare mask with a token."""
    if mask.endswith("]]"):
        return f"{mask.removesuffix(']]')}#{token}]]"
    return f"{mask}#{token}"


def token_of(mask: str) -> str | None:
    """Return a mask's token, if it has one."""
    found = re.search(_TOKEN, mask)
    if found is None:
        return None
    return found[0].removeprefix("#")


def with_bare_masks(text: str) -> str:
    """Return a text without the tokens and the labels of its masks."""
    return MASK.sub(lambda mask: re.sub(_TOKEN, "", mask[0]).replace(BLOCKER_LABEL, ""), text)
