"""Finding what looks like Obsidian's search operators in a text. `operator_reading` says whether it is meant so."""

from enum import Enum, auto
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern

QUOTED = r'"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|`[^`]*`'
"""Text in which nothing is an operator or a time."""

_PLACES = "content|line|block|section|task|task-todo|task-done|match-case|ignore-case"
_PHRASE = r'["“][^"“”]*["”]'
_GROUP = r"\([^()]*\)"
_TOKEN = lazy_pattern(
    rf"""(?xi) \(* (?P<typed> (?P<minus>-)? (?:
        (?P<name>tag|path|file|{_PLACES}) : (?P<value> {_PHRASE} | {_GROUP} | /[^\s/]\S*/ | [^\s/:"“(]\S*? )
      | \[ (?P<key> [^\W\d][\w .-]* | "[^"]+" ) (?: : (?!:) (?P<stated> (?:\[\[[^\]]*\]\]|[^\[\]])+ ) )? \]
      | (?P<text> {_PHRASE} | (?<=-){_GROUP} | \#?[^\W\d_](?:[\w'’+\#-]|\.(?=\w))* )
    )) [),;.?!]* (?=\s|$)
    | (?:{QUOTED}|\S)+"""
)
_OR = lazy_pattern(r"\s+OR\s+")
_PIECE = lazy_pattern(rf"{_PHRASE}|\S+")


class Kind(Enum):
    """What a token asks of a note."""

    TEXT = auto()
    """To have a word or a phrase."""
    PLACED_TEXT = auto()
    """To have it in some place or form, as with `line:`. Only the text is heeded."""
    TAG = auto()
    PATH = auto()
    FILE = auto()
    PROPERTY = auto()


class Token(NamedTuple):
    """A word, a phrase or an operator. `typed` is `whole` without the punctuation around it."""

    whole: str
    typed: str
    kind: Kind
    value: str
    key: str = ""
    negated: bool = False

    @property
    def is_operator(self) -> bool:
        """Whether it is more than text to search for."""
        return self.negated or self.kind is not Kind.TEXT

    @property
    def is_pattern(self) -> bool:
        """Whether its value is a regular expression."""
        return self.kind is not Kind.TEXT and len(self.value) > 2 and self.value[0] == self.value[-1] == "/"

    @property
    def alternatives(self) -> list[str]:
        """The values that `OR` joins."""
        value = self.value
        if value.startswith("(") and value.endswith(")"):
            value = value[1:-1]
        return [each.strip() for each in _OR.split(value)]

    def as_text(self) -> "Token":
        """Return it as text to search for."""
        return Token(self.whole, self.typed, Kind.TEXT, self.typed)


def tokens_of(text: str) -> list[Token]:
    """Split any text into tokens."""
    tokens = []
    for match in _TOKEN.finditer(text):
        token = Token(match[0], match["typed"] or match[0], Kind.TEXT, match["text"] or match[0])
        token = token._replace(negated=bool(match["minus"]))
        if match["name"]:
            kind = Kind.__members__.get(match["name"].upper(), Kind.PLACED_TEXT)
            token = token._replace(kind=kind, value=match["value"], key=match["name"])
        elif match["key"]:
            token = token._replace(
                kind=Kind.PROPERTY, value=(match["stated"] or "").strip(), key=unquoted(match["key"])
            )
        elif token.negated and token.value.startswith("#"):
            token = token._replace(kind=Kind.TAG)
        if _is_only_text(token):
            token = token.as_text()
        tokens.append(token)
    return tokens


def pieces(value: str) -> list[str]:
    """Return the words and the quoted phrases of a value."""
    return _PIECE.findall(value)


def is_quoted(value: str) -> bool:
    """Tell whether a value is in quotation marks."""
    return value.startswith(('"', "“"))


def unquoted(value: str) -> str:
    """Return a value without its quotation marks."""
    return value.strip('"“”')


def _is_only_text(token: Token) -> bool:
    """Nobody rules out one letter, as in `pytest -x`, and no file's name has a slash, as in `file:../lib`."""
    if token.kind is Kind.FILE:
        return "/" in token.value and not token.is_pattern
    return token.kind is Kind.TEXT and len(token.value) == 1 and token.value.isascii()
