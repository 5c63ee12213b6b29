"""Finding the credentials in a text.

Every note is searched whenever it is indexed or read, and few hold anything. So this module only looks for cues, with
plain byte searches. The module that can judge a cue is imported, and its patterns compiled, when one turns up.
"""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.jumbles import jumbled_words
from vaultkeeper.vault.secrets.secret import Secret

_NAME_CUES = (b"key", b"pass", b"pw", b"secret", b"token", b"credential")
_HEADER_CUES = (b"authorization", b"bearer ", b"cookie:")
_LOGIN_OPTION = re.compile(rb"-(?<= -)(?:[pPuaw]|-user)")
_ONE_WORD = re.compile(rb"(?:\\\r?\n[ \t]*+|\S)++")  # a backslash continues a line
_STORED_LOGIN_CUES = (b"identified ", b'"auth"')
_PAIR_CUES = (b"login:", b"auth=(")
_NAMED_PAIR_CUES = (b"credentials:", b"--password-stdin")
"""Each holds one of the name cues, so a text with none of those need not be searched for it."""
_PHRASE_NAME = re.compile(rb"pass(?:word|[ _-]?phrase)(?=[^\n:=]{0,50}?(?:[:=]| is ))")
_NETRC_ENTRY = re.compile(rb"machine \S{1,260}+\s{1,40}+(?:login|password) ")
_PGPASS_PORT = re.compile(rb":[\d*](?:\d{3,4}+|(?<=\*)):")
_LIST_START = re.compile(rb"[^\n:=]{2,60}+[:=][*`]{0,2}[> \t\r\n]{0,80}+(?:\[|[-*+] )")
_LABEL_END = re.compile(rb"[a-z]{2,11}+(?: \([^()\n]{1,30}\)| for [\w .-]{1,40})?[:*` \t\r]{0,80}+[\n|]")


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield what looks like a credential, in order and with no overlap. Placeholders, ids and hashes do not."""
    found = sorted(_candidates(text), key=lambda secret: secret.start)
    if not found:
        return
    current = found[0]
    for secret in found[1:]:
        if secret.start < current.end:
            current = _joined(text, current, secret)
        else:
            yield current
            current = secret
    yield current


def _joined(text: str, first: Secret, second: Secret) -> Secret:
    """Return one secret for two that overlap. The surer of them names it."""
    if second.end > first.end:
        first = first._replace(value=text[first.start : second.end])
    if second.certain and not first.certain:
        first = first._replace(kind=second.kind, certain=True)
    return first


def _candidates(text: str) -> Iterator[Secret]:
    """Yield all that any finder takes for a secret, unsorted and with overlaps."""
    # One byte a character, so that a position in the bytes is a position in the text.
    data = text.encode("ascii", "replace")
    lower = data.lower()

    name_cues = _positions(lower, _NAME_CUES)
    # Of two secrets that start at one place and are equally sure, the first found names both.
    yield from _keys_and_tokens(text, data, name_cues)
    yield from _passwords_in_requests(text, data, lower)
    yield from _values_of_names(text, data, lower, name_cues)
    yield from _written_logins(text, lower, name_cues)


def _keys_and_tokens(text: str, data: bytes, name_cues: list[int]) -> Iterator[Secret]:
    """Yield the secrets that are known by their own form."""
    if name_cues and (b"PRIVATE KEY" in data or b"Private-Lines:" in data):
        from vaultkeeper.vault.secrets.private_keys import find_private_keys

        yield from find_private_keys(text)

    if words := jumbled_words(data):
        from vaultkeeper.vault.secrets.tokens import find_tokens

        yield from find_tokens(text, words)


def _passwords_in_requests(text: str, data: bytes, lower: bytes) -> Iterator[Secret]:
    """Yield the secrets in URLs, connection strings, HTTP headers and command lines."""
    at_signs = _positions(data, (b"@",))
    if logins := _marks_before(data, b"://", at_signs):
        from vaultkeeper.vault.secrets.url_passwords import find_url_passwords

        yield from find_url_passwords(text, logins)

    if colons := [colon for colon in _marks_before(data, b":", at_signs) if data[colon + 1] not in b"/@"]:
        from vaultkeeper.vault.secrets.bare_logins import find_bare_logins

        yield from find_bare_logins(text, colons)

    if at_signs and (b"@tcp(" in data or b"jdbc:oracle:" in data):
        from vaultkeeper.vault.secrets.url_passwords import find_driver_passwords

        yield from find_driver_passwords(text)

    if headers := _positions(lower, _HEADER_CUES):
        from vaultkeeper.vault.secrets.http_headers import find_header_secrets

        yield from find_header_secrets(text, headers)

    if options := _login_options(data):
        from vaultkeeper.vault.secrets.command_lines import find_command_passwords

        yield from find_command_passwords(text, options)


def _values_of_names(text: str, data: bytes, lower: bytes, name_cues: list[int]) -> Iterator[Secret]:
    """Yield the secrets that follow a name or a label such as "password"."""
    if names := [position for position in name_cues if _may_have_value(data, position)]:
        from vaultkeeper.vault.secrets.named_values import find_named_values

        yield from find_named_values(text, names)

    if labels := [position for position in name_cues if _LABEL_END.match(lower, position)]:
        from vaultkeeper.vault.secrets.labelled_values import find_labelled_values

        yield from find_labelled_values(text, labels)

    if lists := [position for position in name_cues if _LIST_START.match(lower, position)]:
        from vaultkeeper.vault.secrets.listed_values import find_listed_values

        yield from find_listed_values(text, lists)

    if phrases := [match.end() for cue in name_cues if (match := _PHRASE_NAME.match(lower, cue))]:
        from vaultkeeper.vault.secrets.passphrases import find_passphrases

        yield from find_passphrases(text, phrases)


def _written_logins(text: str, lower: bytes, name_cues: list[int]) -> Iterator[Secret]:
    """Yield the passwords that stand beside a user's name, in a tool's own format or in prose."""
    if stored_logins := _stored_logins(lower, name_cues):
        from vaultkeeper.vault.secrets.stored_logins import find_stored_logins

        yield from find_stored_logins(text, stored_logins)

    pair_cues = _PAIR_CUES + _NAMED_PAIR_CUES if name_cues else _PAIR_CUES
    if any(cue in lower for cue in pair_cues):
        from vaultkeeper.vault.secrets.login_pairs import find_login_pairs

        yield from find_login_pairs(text)


def _positions(data: bytes, cues: tuple[bytes, ...]) -> list[int]:
    """Return where any of the cues starts, in order."""
    positions = []
    for cue in cues:
        position = data.find(cue)
        while position >= 0:
            positions.append(position)
            position = data.find(cue, position + len(cue))
    return sorted(positions)


def _marks_before(data: bytes, mark: bytes, at_signs: list[int]) -> list[int]:
    """Return where a mark such as `://` last starts before each `@`, if that is in the same word."""
    positions = []
    previous = 0
    for at_sign in at_signs:
        position = data.rfind(mark, previous, at_sign)
        if position >= 0 and _ONE_WORD.fullmatch(data, position, at_sign):
            positions.append(position)
        previous = at_sign
    return positions


def _login_options(data: bytes) -> list[int]:
    """Return where each option starts that some command takes a password by."""
    return [match.start() for match in _LOGIN_OPTION.finditer(data)]


def _stored_logins(lower: bytes, name_cues: list[int]) -> list[int]:
    """Return where a login may stand as SQL, `.netrc`, Docker or `.pgpass` writes it."""
    positions = _positions(lower, _STORED_LOGIN_CUES)
    for match in _PGPASS_PORT.finditer(lower):
        positions.append(match.start())
    if name_cues:  # an entry of `.netrc` says "password"
        for match in _NETRC_ENTRY.finditer(lower):
            positions.append(match.start())
    return positions


def _may_have_value(data: bytes, position: int) -> bool:
    """Tell whether a word such as "token" is followed by more than short, plain words."""
    words = data[position : position + 100].split(maxsplit=7)[:7]
    if not words[0].rstrip(b".,").isalpha():
        return True
    for word in words[1:]:
        plain = word.rstrip(b".,")
        if len(plain) >= 14 or not plain.isalpha():
            return True
    return False
