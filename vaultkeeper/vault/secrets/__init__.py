"""Credentials in text: keeping new ones out of notes, and masking those that are there."""

from array import array
from collections import Counter
from collections.abc import Iterable

from vaultkeeper.vault.masks import HIDDEN_LINK, MASK, PLAIN_STAND_INS
from vaultkeeper.vault.secrets.finding import find_secrets
from vaultkeeper.vault.secrets.secret import Secret

__all__ = [
    "MASK",
    "Secret",
    "find_secrets",
    "first_new_secret",
    "masked",
    "masked_at",
    "new_secrets",
    "places_of_secrets",
    "redacted",
    "secrets_in_note",
]

_LINE_OPENING = " \t>#\"'"
"""What may start a line of a private key and is no part of it: indentation, a quotation, a comment or a string."""


def secrets_in_note(text: str) -> list[Secret]:
    """Return the secrets in a note's whole text, less the false alarms that a person has vouched for in its header."""
    secrets = list(find_secrets(text))
    if all(secret.certain for secret in secrets):
        return secrets
    from vaultkeeper.vault.secrets.vouching import read_vouches

    vouches = read_vouches(text)
    return [secret for secret in secrets if not vouches.cover(secret)]


def new_secrets(secrets: list[Secret], before: str) -> list[Secret]:
    """Return those of a text's secrets that an earlier version of it did not have."""
    if not secrets:
        return []
    allowed = Counter(secret.value for secret in find_secrets(before))
    new = []
    for secret in secrets:
        if allowed[secret.value] > 0:
            allowed[secret.value] -= 1
        else:
            new.append(secret)
    return new


def first_new_secret(text: str, before: str) -> tuple[str, int] | None:
    """Return the kind and line of the first secret in a whole file that an earlier version of it did not have."""
    new = new_secrets(secrets_in_note(text), before)
    if not new:
        return None
    return new[0].kind, new[0].line_in(text)


def masked(text: str) -> str:
    """Return a note's whole text as it is read out: with a mask for each secret, and its lines where they were."""
    return masked_at(text, places_of_secrets(text))


def places_of_secrets(text: str) -> bytes:
    """Return where each secret in a note's whole text starts and ends, packed. It is empty if there are none."""
    places = array("I")
    for secret in secrets_in_note(text):
        places.extend((secret.start, secret.end))
    return places.tobytes()


def masked_at(text: str, places: bytes) -> str:
    """Return what `masked` does, given the `places_of_secrets` of the very same text, which are slow to find."""
    positions = array("I", places)
    return _replaced(text, zip(positions[::2], positions[1::2], strict=True))


def redacted(text: str) -> str:
    """Return any text fit to be stored or sent: with plain words for secrets and masks, and its lines in place."""
    text = _replaced(text, [(secret.start, secret.end) for secret in find_secrets(text)])
    for mask in (MASK, HIDDEN_LINK):
        text = text.replace(mask, PLAIN_STAND_INS[mask])
    return text


def _replaced(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in spans:
        pieces.append(text[position:start])
        pieces.append(MASK)
        pieces.append(_frame_of(text[start:end]))
        position = end
    pieces.append(text[position:])
    return "".join(pieces)


def _frame_of(value: str) -> str:
    """Return the line ends, indentation and quotes within a secret, on which the text around it depends."""
    if "\n" not in value:
        return ""
    frames = []
    for line in value.split("\n"):
        content = line.lstrip(_LINE_OPENING)
        if content.startswith("- "):
            content = content[2:].lstrip(_LINE_OPENING)
        opening = line[: len(line) - len(content)]
        before_closing = content.rstrip(" ,+\r")
        if before_closing.endswith(('"', "'")):
            closing = content[len(before_closing) - 1 :]
        else:
            closing = content[len(content.rstrip("\r")) :]
        frames.append(opening + closing)
    return "\n".join(frames)
