"""A question, taken apart into what to search for, its operators and its time."""

from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.system.patterns import lazy_pattern

if TYPE_CHECKING:
    from vaultkeeper.search.operators import Token
    from vaultkeeper.search.periods import Period, TimePhrase

_SIGN_OF_OPERATOR = lazy_pattern(r"(?<![^\s(])[-\[]|:\S|\sOR\s")
_SIGN_OF_TIME = lazy_pattern(
    r"day|night|week|month|year|quarter|hour|minute|morning|noon|evening|recently|lately|\d{4}|\bq[1-4]\b"
    r"|\b(?:jan|feb|mar(?:ch)?\b|apr|may\b|ju[nl]|aug|sep(?:\b|t)|oct|nov|dec(?:\b|em))"
)


class When(NamedTuple):
    """The time of a question. `period` is None where dates were given as options, which take its place."""

    phrases: "list[TimePhrase]"
    period: "Period | None"
    rest: str
    """The question without these phrases."""
    topic: list[str]
    """The words of `rest` that say what it is about. "What did we decide?" has none."""


class Question(NamedTuple):
    """`text` is without the operators. A note must pass one token of each of the `conditions`."""

    text: str
    conditions: "tuple[tuple[Token, ...], ...]" = ()
    when: When | None = None
    remarks: tuple[str, ...] = ()
    """What to tell the asker about how the operators were read."""

    @property
    def to_embed(self) -> str:
        """The text whose meaning is searched for; empty if there is none."""
        if self.when is None:
            return self.text
        if self.when.topic:
            return self.when.rest
        return ""


def may_have_operators(text: str) -> bool:
    """Tell cheaply whether a text is worth reading for operators."""
    return bool(_SIGN_OF_OPERATOR.search(text))


def may_name_a_time(text: str) -> bool:
    """Tell cheaply whether a text is worth reading for times."""
    return bool(_SIGN_OF_TIME.search(text.lower()))
