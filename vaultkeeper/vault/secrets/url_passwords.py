"""Passwords and tokens before the `@` of a URL or a database's address."""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.secret import Secret

# People leave `@` and `/` unescaped in passwords, so the host follows the last `@` before the path.
# A backslash at the end of a line continues a password, as it does in YAML and in a shell.
_LOGIN = re.compile(
    r"://(?:(?P<user>[^\s/:\[\]<>()\"]{0,200}+):(?!\d+[/?#,)\]])"
    r"(?P<password>(?:\\\r?\n[ \t]{0,40}|[^\s@]){1,2000}+"
    r"(?:@[^\s@/?,;\"'`<>()\[\]|]{0,100}+(?=@)){0,5})|(?P<token>[A-Za-z0-9]{32,200}+))"
    r"@(?!sha256:)(?P<host>\[[0-9a-f:]+\]|[\w$<{/][\w.-]{0,200})"
)
_DRIVER_LOGINS = (
    r"\b(?P<user>\w{1,60}+):(?!//)(?P<password>[^\s@]{1,200}+)@tcp\((?P<host>[\w.-]{0,200})",
    r"jdbc:oracle:\w{1,10}:(?P<user>\w{1,60}+)/(?P<password>[^\s@]{1,200}+)@/{0,2}(?P<host>[\w.-]{0,200})",
)
_THIS_MACHINE = r"(?i)[\w-]+|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal|[\w.-]+\.(?:localhost|test)|/.*"
"""A name with no dot is `localhost`, or a container beside it."""


def find_url_passwords(text: str, positions: list[int]) -> Iterator[Secret]:
    """Yield the password of each URL whose `://` is at one of the positions."""
    for position in positions:
        match = _LOGIN.match(text, position)
        if not match:
            continue
        if match["token"] and not _is_sentry_address(match["host"]):
            yield Secret("a password in a URL", match.start("token"), match["token"], certain=True)
        if match["password"] and _is_real(match["user"], match["password"], match["host"].rstrip(".")):
            yield Secret("a password in a URL", match.start("password"), match["password"], certain=True)


def find_driver_passwords(text: str) -> Iterator[Secret]:
    """Yield the passwords in the addresses of Go's MySQL driver and of Oracle's, which have no `://`."""
    for pattern in _DRIVER_LOGINS:
        for match in re.finditer(pattern, text):
            if _is_real(match["user"], match["password"], match["host"]):
                yield Secret("a password in a URL", match.start("password"), match["password"], certain=True)


def _is_sentry_address(host: str) -> bool:
    """Sentry's address for reports has a public key where a user's name goes."""
    return host.endswith(".sentry.io")


def _is_real(user: str, password: str, host: str) -> bool:
    from vaultkeeper.vault.secrets.values import is_default_password, is_placeholder, looks_random

    if is_placeholder(password):
        return False
    if re.match(r"(?:\$\{?\w+\}?|\{\w+\}|port|PORT)/", password):  # a port, and a path with an `@` in it
        return False
    stem = re.sub(r"[_-]?(?:1234?|pass(?:word)?|pw|dev|local|test)$", "", password) or password
    is_guessable = is_default_password(stem) or (stem == user and not looks_random(password))
    is_guessable = is_guessable or is_default_password(password)
    return not (is_guessable and re.fullmatch(_THIS_MACHINE, host))
