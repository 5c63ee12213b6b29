"""The sentences in which a person asks for something to be kept, or lays down how things are."""

import re
from collections.abc import Iterator
from itertools import takewhile

from vaultkeeper.system.patterns import lazy_pattern

_MOST_CHARACTERS = 500
_REQUEST = lazy_pattern(
    r"(?i)(?:^|[,:] |\b(?:and|but|also|please|pls|oh|so|now|you) )"
    r"(?:(?:please|also),? )?(?:remember(?: this| that|:|,|(?= (?:to|we|i|my|our|the) ))|"
    r"(?:don['’]?t|do not|never) forget(?: this| that)?|"
    r"(?:keep|bear) in mind(?: that)?|(?:make a )?note for (?:later|the future|next time)|make a note(?: that| of)?|"
    r"for future reference|from now on|"
    r"merk dir|vergiss nicht|n['’]oublie pas|recuerda que|no olvides|запомни|не забудь)(?!\w)"
    r"[\s:,.!–—-]*|记住[：:，,]?"
)
_BULLET = lazy_pattern(r"^[-*+•] +")
_HAS_WORDS = lazy_pattern(r"\w.*\w")
_NO_REQUEST = lazy_pattern(r"(?i)\b(?:do|did|can|could|if|i|don['’]t) (?:you )?remember\b|\?\s*$|remember me\b")
_STANDING_RULE = lazy_pattern(
    r"(?i)^(?:please )?(?:always|never) \w|\bwe (?:always|never|decided|agreed|chose)\b|\bI (?:prefer|always|never)\b"
)


def asked_to_remember(text: str) -> list[tuple[str, str]]:
    """Return what is to be kept, and the words in which it was asked. "Remember this." points to its neighbour."""
    sentences = list(_sentences(text[:20_000]))
    found = []
    for number in range(len(sentences)):
        for said, quote in _requested(sentences, number):
            if _HAS_WORDS.search(said):
                found.append((said[:1].upper() + said[1:], quote))
    return found[:10]


def standing_rules(text: str) -> list[str]:
    """Return the sentences that state a rule, a decision or a preference."""
    return [each for each in _sentences(text) if _STANDING_RULE.search(each) and not each.endswith("?")]


def _requested(sentences: list[str], number: int) -> list[tuple[str, str]]:
    """Return what one sentence asks to be kept: what follows its cue, else what precedes it, else its neighbours."""
    sentence = sentences[number]
    cue = _REQUEST.search(sentence)
    if not cue or _NO_REQUEST.search(sentence):
        return []
    if "from now on" in cue[0].lower():
        return [(sentence.removeprefix("to "), sentence)]
    after_cue = sentence[cue.end() :]
    if _HAS_WORDS.search(after_cue):
        return [(after_cue.removeprefix("to "), sentence)]
    if cue.start() > 10:
        return [(sentence[: cue.start()], sentence)]
    following, preceding = sentences[number + 1 :], sentences[:number]
    neighbours = list(takewhile(_BULLET.match, following)) or following[:1] or preceding[-1:]
    return [(_BULLET.sub("", neighbour), neighbour) for neighbour in neighbours]


def _sentences(text: str) -> Iterator[str]:
    prose = re.sub(r"(?ms)^\s*```.*?(?:```|\Z)|^\s*>[^\n]*", "", text)
    for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", prose):
        if 0 < len(sentence := sentence.strip()) <= _MOST_CHARACTERS:
            yield sentence
