"""The password in `user:password@host` with no scheme before it, which labelled addresses and packages resemble."""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.secret import Secret
from vaultkeeper.vault.secrets.values import (
    is_default_password,
    is_placeholder,
    is_reference,
    looks_random,
    mixes_letters_with_others,
)

_USER = r"(?:^|[\s\"'`(\[<=,*|])(?P<user>[A-Za-z_][\w.-]{0,60})\Z"
_PASSWORD_AND_HOST = re.compile(
    r":(?P<password>[^\s/@\"'`<>()\[\]|,]{1,200}+(?:@[\w!#$%^&*+-]{1,100}+(?=@)){0,3})"
    r"@(?P<host>\d{1,3}(?:\.\d{1,3}){3}|[A-Za-z$][\w.-]{0,200}+)(?:(?P<port>:(?!22\b)\d{2,5}\b)|(?P<path>/\w))?"
)
_LABEL = (
    r"(?i)mailto|e?-?mail|from|to|b?cc|reply-to|contact|author|owner|assignee|acct|sips?|xmpp|serviceaccount|group|"
    r"ssh|scp|sftp|host|server|remote|npm|jsr|pkg|github|gitlab|workspace|uses|id|uid|message-id"
)
"""What stands before an address or a package, and is no user's name."""
_VERSION = r"v\d[\w.-]*|sha\d+|latest|next|main|master|stable|beta|[aj]ar"
_MAILBOX = r"[a-z0-9._+-]+|[A-Z]?[a-z]+(?:[._+-][A-Z]?[a-z]*)*\d*"
_MACHINE = (
    r"(?i)[\d.]+|[\w$-]+|.*\.(?:internal|local|lan|amazonaws\.com)|(?:.*[.-])?(?:db|pg|\w*sql|redis)\d*[.-].*\..*"
)
"""A host at which nobody has a mailbox."""
_ACCOUNT = r"[a-z][a-z0-9]*(?:[_-][a-z]+)+"
"""A name to log in with, such as `ec2-user`."""


def find_bare_logins(text: str, colons: list[int]) -> Iterator[Secret]:
    """Yield the password of each login whose colon is at one of the positions."""
    for colon in colons:
        login = _PASSWORD_AND_HOST.match(text, colon)
        if not login:
            continue
        user = re.search(_USER, text[max(0, colon - 80) : colon])
        if user and not re.fullmatch(_LABEL, user["user"]) and _is_password(login):
            yield Secret("a password", login.start("password"), login["password"], certain=False)


def _is_password(login: re.Match[str]) -> bool:
    value, host = login["password"], login["host"].rstrip(".")
    if len(value) < 6 or not value.isascii() or not value.isprintable():
        return False
    if is_placeholder(value) or is_reference(value) or is_default_password(value):
        return False
    if re.fullmatch(_VERSION, host) or re.fullmatch(_ACCOUNT, value):
        return False
    if login["port"]:  # of a service, since that of SSH does not count
        return True
    if not mixes_letters_with_others(value) and not looks_random(value):
        return False
    if login["path"] or re.fullmatch(_MACHINE, host):
        return True
    return not re.fullmatch(_MAILBOX, value)
