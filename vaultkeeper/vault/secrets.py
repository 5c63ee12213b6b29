"""Recognising credentials in text, so that they never reach a note."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_START = r"(?<![A-Za-z0-9])"
_KNOWN_FORMS = {
    "an AWS access key": r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abeprs]-[A-Za-z0-9-]{20,}|hooks\.slack\.com/services/T\w{6,}/B\w{6,}/\w{16,}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "a model provider's API key": r"sk-[\w-]{24,}|gsk_[A-Za-z0-9]{40,}|hf_[A-Za-z0-9]{30,}",
    "a Google API key": r"AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}",
    "a package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}",
    "a SendGrid key": r"SG\.[\w-]{20,30}\.[\w-]{40,}",
    "a JSON web token": r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{16,}",
}
_KNOWN = re.compile(_START + "(?:" + "|".join(f"({form})" for form in _KNOWN_FORMS.values()) + ")")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|>|[\w-]{1,20}: [^\n]{0,100}\n){0,200}+"
    r"[A-Za-z0-9+/=]{12,}|AGE-SECRET-KEY-1[0-9A-Z]{50,}"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,200}:(?!\d+[/?#])([^\s/@]{1,200}+)@[\w\[$<{]")
_AUTHORIZATION = re.compile(r"(?i:\b(?:bearer|authorization: *(?:basic|token))) +([\w.~+/=-]{16,})")
_ASSIGNMENT = re.compile(
    r"(?P<name>(?i:secret|token|passw(?:or)?d|passphrase|credentials?|"
    r"(?:api|access|secret|private|account|auth|signing|encryption|license|master)[ _-]?key)|_KEY|_PASS|_PWD)"
    r"(?i:[_-](?:base|value|prod|dev|\d))?[\"'`*]{0,3}"
    r"(?P<link>[ \t]{0,20}(?::=|=>|[:=])[*]{0,2}[ \t]{0,20}|(?: for(?: [\w.-]{1,30}){1,3}?)? (?:is|was):? )"
    r"(?P<quote>[\"'`]?)(?=(?P<value>[^\s\"'`]{1,300}))"
)
_PLACEHOLDER = re.compile(
    r"(?i)^(?:\$[{(]|\$[a-z_]+$|[<{%\[*.…])|(.)\1{5}|\.\.\.|example|placeholder|redacted|change_?me|your[_-]|"
    r"^(?:(?:my|db)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token)|x+|true|false|none|null)$"
)
_REFERENCE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[A-Z]+(?:_[A-Z]+)+$|[~.]?/[a-z.]+/[a-z.]{3}|\w+://")
_HASH_OR_UUID = re.compile(r"(?i)[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Secret(NamedTuple):
    """A credential's kind, with its article, and where it stands in the text."""

    kind: str
    start: int
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield what looks like a credential. Placeholders, variable names, hashes and UUIDs do not."""
    for match in _PRIVATE_KEY.finditer(text):
        yield Secret("a private key", *match.span())
    for match in _KNOWN.finditer(text):
        sample = re.search(r"(?i)x{12}|EXAMPLE$", match[0])
        if not sample and (match[0][:3] != "sk-" or _looks_random(match[0])):
            yield Secret(list(_KNOWN_FORMS)[(match.lastindex or 1) - 1], *match.span())
    for match in _URL_PASSWORD.finditer(text):
        if not _PLACEHOLDER.search(match[1]):
            yield Secret("a password in a URL", *match.span(1))
    for match in _AUTHORIZATION.finditer(text):
        if _looks_random(match[1]) and not _PLACEHOLDER.search(match[1]):
            yield Secret("an authorization token", *match.span(1))
    for match in _ASSIGNMENT.finditer(text):
        if kind := _assigned_kind(match):
            yield Secret(kind, *match.span("value"))


def _assigned_kind(match: re.Match[str]) -> str | None:
    name, value = match["name"], match["value"].rstrip(".,;)}")
    in_prose = "=" not in match["link"] and not match["quote"]
    if _PLACEHOLDER.search(value) or _REFERENCE.match(value):
        return None
    if "pass" in name.lower() or name == "_PWD":
        mixed = re.search(r"[A-Za-z]", value) and re.search(r"[\d@#$%^&*!]", value.rstrip("!*"))
        stated = not in_prose and match["link"].strip() in "=:" and (name.isupper() or match["quote"])
        described = in_prose and re.fullmatch(r"(?i)[\w-]+-[a-z]+|(?:bcrypt|argon|sha|base|pbkdf|utf)[\w-]*", value)
        return "a password" if len(value) >= 6 and (mixed or stated) and not described else None
    if name.lower() == "token" and in_prose and not name.isupper() and _HASH_OR_UUID.fullmatch(value):
        return None
    return "a key or token" if _looks_random(value) else None


def _looks_random(value: str) -> bool:
    """Tell generated text from words joined by hyphens, underscores or capitals."""
    if len(value) < 16 or not value.isascii() or len(set(value)) < 8:
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    words = [
        piece for piece in pieces if 3 <= len(piece) <= 15 and piece.isalpha() and re.search("(?i)[aeiouy]", piece)
    ]
    size = sum(map(len, pieces)) or 1
    in_words, vowels = sum(map(len, words)) / size, len(re.findall("(?i)[aeiouy]", value)) / size
    if value.isalnum() or not (value.islower() or value.isupper()):
        return in_words < 0.85 or vowels < 0.3
    return in_words < 0.6
