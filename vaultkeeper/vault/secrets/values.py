"""Telling a credential from the other things that stand where one could: placeholders, references and words."""

import re

# Patterns are kept as text, so that only those that are needed are compiled. `re` keeps them compiled.
_PLACEHOLDER = (
    r"(?i)^(?:\$[{(]|\$[a-z_]+(?::\w+)?$|<|\{|#\{|%[\w(]+(?:%|\)s)$|%s$|\[\[|\[[a-z_ -]+\]?$|[*.…•]+$|__\w+__$)|"
    r"(.)\1{5}|\.\.\.|…|‹secret›|\[secret\]|^\([\[#]|^[a-z_\\*-]*password\**$|"
    r"example|placeholder|redacted|change[_-]?(?:me|it)|replace[_-]?me|your[_-]|[_-]here$|^(?:dummy|fake|sample)|"
    r"^(?:(?:my|db|1)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?|secret|token)|x+|true|false|none|null|string|required|"
    r"optional|enabled|disabled|hidden|undefined|unchanged|include|same-origin)$"
)
_REFERENCE = (
    r"[a-z_][A-Za-z_.]{2,}[(\[]|[A-Z][a-z]+(?:\.?[A-Z][a-z]+)*[(\[][A-Za-z\"']*[)\]]?$|"  # a call or an item
    r"[A-Za-z_]+(?:[?!]?\.[A-Za-z_]+)+(?:[_.]?[A-Za-z]?\d{1,3}(?:[_.][A-Za-z_.]+)?)?!?$|"  # an attribute
    r"(?:[A-Z][a-z]{2,})+:[a-z]{3,}$|"  # a field in a store of secrets
    r"[A-Z][A-Z0-9]*(?:_[A-Z]+|_V?\d)+$|"  # a variable
    r"(?:~|\.\.?)/|[A-Z]:\\|\w+://|arn:|"  # a place
    r"[a-z_]+=\w{1,8}$|--[a-z]|&[a-z_]+\d?$|![A-Za-z]+$"  # an option, or YAML's anchor or tag
)
ABOUT_PASSWORDS = frozenset(
    {"forgot", "forgotten", "reset", "change", "recover", "wrong", "invalid", "incorrect", "expired", "missing", "weak"}
)
"""Words that make "password" the name of a feature or an error, as in "Forgot password: step-2"."""
_DEFAULT_PASSWORDS = frozenset(
    {
        *("admin", "admin123", "root", "toor", "guest", "user", "test", "testing", "dev", "devpass", "development"),
        *("local", "demo", "default", "app", "docker", "vagrant", "postgres", "postgresql", "mysql", "mariadb"),
        *("mongo", "mongodb", "redis", "rabbit", "rabbitmq", "minio", "minio123", "minioadmin", "neo4j", "elastic"),
        *("cassandra", "oracle", "sa", "airflow", "keycloak", "grafana", "wordpress", "clickhouse", "testpass"),
        *("mysecretpassword", "my-secret-pw", "rootpass"),
    }
)


def is_placeholder(value: str) -> bool:
    """Tell whether a value only marks where a credential goes, as `$TOKEN` and `<your key>` do."""
    return re.search(_PLACEHOLDER, value) is not None


def is_reference(value: str) -> bool:
    """Tell whether a value says where a credential comes from: code, a variable, a path or a URL."""
    return re.match(_REFERENCE, value) is not None or _is_path(value)


def is_default_password(value: str) -> bool:
    """Tell whether a password is one that software ships with, or that tutorials give to a local service."""
    return value.lower() in _DEFAULT_PASSWORDS


def decoded_login(value: str) -> str:
    """Return the `user:password` that a value is in base64, or nothing. It can be too short to look random."""
    import binascii

    try:
        login = binascii.a2b_base64(value).decode("ascii").rstrip("\n")
    except ValueError:
        return ""
    if ":" in login and login.isprintable():
        return login
    return ""


def mixes_letters_with_others(value: str) -> bool:
    """Tell whether a value has letters and also a digit or symbol, as the passwords that people choose do."""
    has_letter = re.search(r"[A-Za-z]", value) is not None
    has_other = re.search(r"[\d@#$%^&*!]", value.rstrip("!*")) is not None
    return has_letter and has_other


def looks_random(value: str) -> bool:
    """Tell generated text from words and numbers joined by punctuation or capitals."""
    if len(value) < 14 or not value.isascii() or len(set(value)) < 8:
        return False
    if value.isalnum() or re.search(r"[a-z][A-Z]", value):
        return not reads_as_words(value)
    parts = re.findall(r"[A-Za-z0-9]+", value)
    jumbled = [part for part in parts if len(part) > 3 and re.search(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d", part)]
    return len(jumbled) > 1 or any(looks_random(part) for part in parts)


def reads_as_words(value: str) -> bool:
    """Tell whether a value, cut at its capitals, digits and punctuation, is mostly pieces that can be spoken."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    size = sum(len(piece) for piece in pieces)
    spoken = sum(len(piece) for piece in pieces if 3 <= len(piece) <= 15 and _vowels(piece))
    return spoken >= 0.75 * size and _vowels(value) >= 0.3 * size and len(pieces) <= size / 3.4


def _vowels(text: str) -> int:
    lower = text.lower()
    return sum(lower.count(vowel) for vowel in "aeiouy")


def _is_path(value: str) -> bool:
    """Tell a path or route from base64, which has slashes too."""
    if "/" not in value:
        return False
    segments = value.strip("/").split("/")
    if sum(1 for segment in segments if re.fullmatch(r"[a-z]{4,}", segment)) >= 2:
        return not any(looks_random(segment) for segment in segments)
    if not value.startswith("/") and len(segments) < 2:
        return False
    if not re.search(r"(?:^|/)[a-z._-]{3,}(?:/|$)", value):
        return False
    for segment in segments:
        if not re.fullmatch(r"[:{]?(?:[a-z0-9_.-]+|(?:[A-Z][a-z]{2,})+[a-z0-9_.-]*)\}?", segment):
            return False
        if looks_random(segment):
            return False
    return True
