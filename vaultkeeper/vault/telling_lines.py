"""The lines and words by which a note is known again after it has been renamed and edited."""

import re
from collections.abc import Iterable

_FEWEST_LETTERS = 12
_WHAT_TEMPLATES_GIVE = r"(?ms)\A\s*---\n.*?^---|^#{1,6} [^\n]*|^[^\n]*:[^\w\n]*$"
_END_OF_SENTENCE = r"(?<=[.!?])\s|[\n。！？]"
_WITHOUT_SIGNS = r"(?:\d+[.)] |\[x\] |\W)*+(.*\w)"
_WORD = r"[^\W\u2e80-\u9fff]+|\w"  # Chinese and Japanese have no spaces, so each character counts


def lines_in(text: str) -> set[str]:
    """Return each line of a text, or each sentence of one that has several, less the signs around it."""
    matches = (re.match(_WITHOUT_SIGNS, piece) for piece in re.split(_END_OF_SENTENCE, text))
    return {match[1] for match in matches if match}


def telling_lines(text: str) -> set[str]:
    """Return the substantial ones: not the header, headings, bare labels or a word or two, unless that is all."""
    own = lines_in(re.sub(_WHAT_TEMPLATES_GIVE, "", text))
    substantial = {line for line in own if len(re.findall(r"\w", line)) >= _FEWEST_LETTERS}
    return substantial or own or lines_in(text)


def words_in(lines: Iterable[str]) -> set[str]:
    """Return the words of some lines, in lower case."""
    return set(re.findall(_WORD, "\n".join(lines).casefold()))
