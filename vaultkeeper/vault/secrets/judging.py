"""Deciding whether the value beside a name such as "password" or "key" is a secret."""

import re
from typing import NamedTuple

from vaultkeeper.vault.secrets.values import (
    ABOUT_PASSWORDS,
    is_default_password,
    is_placeholder,
    is_reference,
    looks_random,
    mixes_letters_with_others,
)

_SECRET_KEYS = frozenset(
    {"api", "access", "secret", "private", "account", "auth", "app", "application", "client", "admin", "service"}
    | {"license", "licence", "subscription", "shared", "preshared", "hmac", "aes", "jwt", "recovery", "write"}
)
"""Words that make a "key" a credential. Another key must be a variable, like `STRIPE_KEY`, or be long and jumbled."""
_KEYS_WITH_IDS = frozenset({"signing", "encryption", "master"})
"""Keys that are secret, but are more often named by an id or fingerprint than given."""
_PLAIN_KEYS = frozenset(
    {"public", "pub", "publishable", "site", "host", "gpg", "pgp", "kms", "idempotency", "dedup", "deduplication"}
    | {"cache", "partition", "sort", "primary", "foreign", "unique", "row", "range", "hash", "shard", "routing"}
    | {"object", "s3", "file", "lookup", "index", "lock", "storage", "project", "issue", "message", "correlation"}
    | {"group", "tag", "flag", "event", "job", "request", "record", "item", "trace", "translation"}
)
_PLAIN_TOKENS = frozenset(
    {"next", "page", "pagination", "continuation", "starting", "cursor", "forward", "backward", "sync", "resume"}
    | {"idempotency", "request", "change", "sequence", "lock", "fencing", "cancellation", "design", "color", "colour"}
    | {"publickey", "creation", "task", "contract"}
)
_SHORT_NOUNS = ("pass", "pwd", "pw")
_BEFORE_A_LABEL = r"(?i)\W*|.*\b(?:user(?:name)?|login): ?\S+\W+"
"""Nothing but markup, or the other half of a login."""
_NAMES_NO_SECRET = (
    r"(?i)[_-](?:ids?|name|file|path|dir|url|uri|arn|ref|hash|sha\d*|commit|length|ttl|type|reset|stdin|version|"
    r"fingerprint|digest|checksum|prefix|alias|address|endpoint|policy|expiry|expires|regex|pattern|algorithm|"
    r"pair|marker|header|field|label|hint|error|min|max)(?![a-z])"
)
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_KEY_ID = r"(?i)(?:0x)?(?:[0-9a-f]{16}|[0-9a-f]{40})!?"
_LONG_JUMBLE = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9]{28,}"
_PUBLIC_VALUE = (
    r"(?i:sha-?(?:1|256|384|512)|md5)[:-]|(?:[0-9A-Fa-f]{2}:){7}|(?:rsa|dsa|ed|cv)\d+/|"  # a digest or fingerprint
    r"pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|age1|AAAA[BCE][23]|0x[0-9a-fA-F]{40}$|"  # a public key or address
    r"\$(?:2[aby]|argon2\w*|[156y])\$|ENC[\[(]|\d{4}-\d\d-\d\d(?:T|$)"  # a hashed or encrypted value, or a time
)
_METHOD = (
    r"(?i:(?:[bs]crypt|argon|sha-?\d|md5|base\d|pbkdf|utf-?\d|aes|oauth|scram|rfc|iso-?\d|"
    r"nist|fido|auth0|1password|[2m]fa|caching_)[\w/+()-]*)"
)
_HOW_PASSWORDS_ARE_HANDLED = (
    r"(?i)[_-](?:encryption|encoding|encoder|hashers?|hashing|cipher|method|scheme|format|mode|plugin|provider|"
    r"backend|store|manager|validators?|rules?|strength|complexity|history|lifetime|timeout|age|authentication)$"
)
_ORDINARY_WORD = (
    r"[A-Z][A-Z0-9]{1,9}-\d{1,6}(?:'s)?|[\w/-]*[#!]\d{2,6}(?<![A-Za-z]#\d{4})|"  # a ticket
    r"v?\d+(?:\.\d+)+[\w.+-]*|(?:[A-Za-z]+-)?\d{4}-(?:\d\d|Q\d)(?:-\d\d)?|Q[1-4][/-]\d+|"  # a version or a date
    r"[<>~≥]?=?\d+(?:[+-]\d*)?-?(?i:char(?:acter)?|digit|bit|byte|day|hour|min(?:ute)?|month|week|word|round)s?|"
    r"@[a-z][a-z_/-]+|#[a-z][a-z_/-]+|[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+|"  # a person, a channel or an address
    r"[\w./-]+\.(?:md|txt|html?|py|[jt]sx?|go|rs|rb|java|php|vue|json|ya?ml|toml|env|kdbx|pdf|png|com|org|io)(?::\d+)?|"
    rf"[\w-]+-[a-z]{{2,}}|{_METHOD}"  # a description, or the name of a method
)
_NUMBERED_WORD_WITH_TAG = r"[A-Za-z][a-z]{3,}\d+(?:-[a-z]{2,})+"
_DESCRIBING_END = ("ed", "ble", "ing", "ant", "only", "style", "like", "specific")


class Setting(NamedTuple):
    """A name and a value, as in `DB_PASSWORD_STAGING="…"`.

    The `noun` is PASSWORD, `before` is what precedes it on its line, and the `link` is `=`, or "is", or nothing.
    """

    before: str
    noun: str
    suffix: str
    link: str
    quote: str
    value: str

    @property
    def qualifier(self) -> str:
        """The word before the noun, in lower case: "api" in `apiKey`, `API_KEY` and "API key"."""
        match = re.search(r"([A-Z]?[a-z0-9]+|[A-Z0-9]+)[ _.-]?$", self.before[-20:])
        if not match:
            return ""
        return match[1].lower()

    @property
    def first_word(self) -> str:
        """The value up to its first space."""
        return self.value.partition(" ")[0]

    @property
    def is_variable(self) -> bool:
        """Whether the name is spelled as environment variables are."""
        return self.noun.isupper() and self.before.endswith("_")

    @property
    def in_prose(self) -> bool:
        """Whether it may as well be part of a sentence as of a configuration."""
        return "=" not in self.link and self.quote in ("", "`")


def kind_of(setting: Setting) -> str | None:
    """Return the kind of secret that a setting's value is, or None if it is none."""
    noun = setting.noun.lower()
    if not setting.link and setting.value.lower().startswith(f"{noun}="):  # as in `Token token=…`
        return None
    if noun == "key":
        kind, is_secret = "a key or token", _is_key(setting)
    elif noun.startswith("p"):
        kind, is_secret = "a password", _is_password(setting)
    else:
        kind, is_secret = "a key or token", _is_token(setting)
    if not is_secret or re.search(_NAMES_NO_SECRET, setting.suffix):
        return None
    if is_placeholder(setting.value) or is_reference(setting.value) or re.match(_PUBLIC_VALUE, setting.value):
        return None
    return kind


def _is_key(setting: Setting) -> bool:
    if not _is_generated(setting):
        return False
    qualifier = setting.qualifier
    if qualifier in _PLAIN_KEYS or re.search(r"(?i)public_\w*$", setting.before):
        return False
    if _is_key_id(setting):
        return False
    if qualifier in _SECRET_KEYS or qualifier.endswith("api"):
        return True
    if re.fullmatch(_UUID, setting.value):
        return False
    if qualifier in _KEYS_WITH_IDS or setting.is_variable:
        return True
    return _is_unqualified_key(setting)


def _is_unqualified_key(setting: Setting) -> bool:
    """Judge a "key" whose name does not say if it is secret. Only a long jumble that is assigned to it counts."""
    if not setting.qualifier and not setting.before.endswith(("?", "&")):  # the key of a map, unless it is in a URL
        return False
    is_own_word = setting.noun.istitle() or not setting.before[-1:].isalpha()
    return is_own_word and bool(setting.link) and re.fullmatch(_LONG_JUMBLE, setting.value) is not None


def _is_key_id(setting: Setting) -> bool:
    """Tell the id or fingerprint of a PGP key, which is 16 or 40 hex digits and usually in capitals."""
    if not re.fullmatch(_KEY_ID, setting.value):
        return False
    if re.search(r"(?i)gpg|pgp|fingerprint", setting.before):
        return True
    if setting.qualifier in _SECRET_KEYS:
        return False
    return setting.in_prose or not re.search(r"[a-f]", setting.value)


def _is_token(setting: Setting) -> bool:
    if not _is_generated(setting):
        return False
    if setting.noun.lower() == "token" and setting.qualifier in _PLAIN_TOKENS:
        return False
    name = setting.before + setting.noun
    if name.endswith(("ClientToken", "--client-token")):  # AWS's name for an idempotency token
        return False
    if re.fullmatch(_UUID, setting.value) or re.fullmatch(r"[0-9a-f]{40}", setting.value):
        # In a sentence this is the id of a thing, or a commit.
        return not setting.in_prose or setting.noun.isupper() or setting.qualifier in _SECRET_KEYS
    return True


def _is_generated(setting: Setting) -> bool:
    value = setting.value
    if value in "1234567890" * 10:
        return False
    if re.fullmatch(_UUID, value):
        return len(set(value)) >= 8
    if " " in value:
        return looks_random(setting.first_word)
    if setting.noun.isupper() and setting.link == "=" and len(value) >= 24:
        return looks_random(value) or re.search(r"[a-z][A-Z].*[a-z][A-Z]", value) is not None
    return looks_random(value)


def _is_password(setting: Setting) -> bool:
    """People choose passwords, so they need not look random. The surer the setting, the less is asked of the value."""
    word = setting.first_word
    if _ends_another_word(setting):
        return False
    if _may_be_another_pass(setting):
        return setting.link == ":" and re.fullmatch(_LONG_JUMBLE, word) is not None
    if _is_talk_about_passwords(setting) or _is_setting_about_passwords(setting):
        return False
    if looks_random(word):
        return not (setting.in_prose and re.fullmatch(_UUID, word))
    if _is_only_beside(setting):
        return False
    if len(word) < 6 or is_default_password(word):
        return False
    if mixes_letters_with_others(word):
        return word.isascii() or not setting.in_prose
    return _is_plainly_set(setting)


def _ends_another_word(setting: Setting) -> bool:
    """Tell "bypass", "compass" and a domain that ends in `.pw`."""
    if setting.noun == "pw" and setting.before.endswith("."):
        return setting.link != "="
    return setting.noun in _SHORT_NOUNS and setting.before[-1:].isalpha()


def _may_be_another_pass(setting: Setting) -> bool:
    """Tell "a first pass", "a day pass" and a test's "PASS:" from the label of a login's password."""
    if setting.noun != "PASS" and setting.link == ":" and re.fullmatch(_BEFORE_A_LABEL, setting.before):
        return False
    return setting.noun.lower() == "pass" and setting.in_prose and not setting.before.endswith("_")


def _is_talk_about_passwords(setting: Setting) -> bool:
    """Tell "Forgot password: step-2" and "the password is bcrypt-hashed"."""
    if not setting.in_prose:
        return False
    word = setting.first_word
    if setting.qualifier in ABOUT_PASSWORDS and not _has_every_class(word):
        return True
    if setting.link == ":" and _is_tagged_password(word):
        return False
    return re.fullmatch(_ORDINARY_WORD, word) is not None and not _is_generated_word(word)


def _is_tagged_password(word: str) -> bool:
    """Tell a word with a number and a tag, such as `-prod`, from a description such as "base64-encoded"."""
    if not re.fullmatch(_NUMBERED_WORD_WITH_TAG, word):
        return False
    return not word.endswith(_DESCRIBING_END) and not re.fullmatch(_METHOD, word)


def _is_setting_about_passwords(setting: Setting) -> bool:
    """Tell `password_encryption = scram-sha-256`, by the end of its name or by the method that it chooses."""
    if not setting.suffix or _is_generated_word(setting.first_word):
        return False
    if re.search(_HOW_PASSWORDS_ARE_HANDLED, setting.suffix):
        return True
    return re.fullmatch(_METHOD, setting.first_word) is not None


def _is_only_beside(setting: Setting) -> bool:
    """Tell whether the value merely follows the name, and nothing says that it is the name's value."""
    if "\n" in setting.link:
        return True
    if setting.link in ("|", "-"):  # these also separate the titles of columns, and the parts of a title
        return not _has_every_class(setting.first_word)
    if setting.link:
        return False
    is_option = re.search(r"--[\w-]*$", setting.before) is not None
    is_sql = setting.noun.isupper() and setting.quote == "'"
    return not is_option and not is_sql


def _is_plainly_set(setting: Setting) -> bool:
    """Tell whether even a plain word is a password here, as in `DB_PASSWORD=…` and `"password": "…"`."""
    noun = setting.noun.lower()
    if noun in _SHORT_NOUNS or setting.suffix:
        return False
    if setting.link not in ("=", ":"):
        return False
    if setting.noun.isupper() and setting.link == "=":
        return True
    if " " in setting.value:  # otherwise a sentence in a translation file
        return noun == "passphrase"
    return setting.quote in ('"', "'")


def _has_every_class(value: str) -> bool:
    """Tell whether a value has capitals, lower case and digits, as a password must, and is not a path."""
    return "/" not in value and all(re.search(pattern, value) for pattern in ("[A-Z]", "[a-z]", r"\d"))


def _is_generated_word(value: str) -> bool:
    """Tell a generated password that happens to end like a word, as `…-ab` does."""
    return looks_random(value) and re.search(r"[a-z][A-Z]|[A-Z]\d", value) is not None and "." not in value
