"""The separate facts in one note, and putting one of them right without touching the others."""

import re
from collections.abc import Collection
from typing import NamedTuple

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.memory.wording import Difference
from vaultkeeper.store.records import Record
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.blocks import scan_blocks
from vaultkeeper.vault.comments import without_comments
from vaultkeeper.vault.names import title_for
from vaultkeeper.vault.statements import AUTO_TITLE, SENTENCES, checksum

_LEAST_LIKENESS = 0.25
_LEAST_LIKENESS_OF_A_LATER_ONE = 0.5
_LINE_START = lazy_pattern(r"[ \t>]*(?P<bullet>(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?)?")
_NO_FACT = lazy_pattern(r"#{1,6}\s|\[![\w-]+\]|(?:#[^\s#]+\s*)+$|\W*$")  # a heading, a callout's title, tags, a rule
_COMMENT = lazy_pattern(r"(?s)%%.*?(?:%%|\Z)")
_SENTENCE_GAP = r"(?<=[.!?])(?<!\b\w\.\w\.)\s+(?=[^\sa-z])|(?<=\w{4}[.!?])\s+(?=\S)|(?<=[。！？])(?=\S)"
_BETWEEN_SENTENCES = lazy_pattern(_SENTENCE_GAP)
_BETWEEN_CLAUSES = lazy_pattern(rf"{_SENTENCE_GAP}|(?<=;)\s+(?=\S)")
_FULL_STOPS = ".!?。！？"
_SHORTEST_WRAPPED_LINE = 50
_MARKED_CHARACTERS = 200
_MOST_CONTINUATIONS = 20
_GOES_ON = lazy_pattern(r"(?i)(?:it|its|this|that|these|they|so|because|otherwise|but|then|why|reason)\b")


class Fact(NamedTuple):
    """One fact, and where it stands in its text."""

    start: int
    end: int
    text: str


class Correction(NamedTuple):
    """What a new text does to a note. `kept` is empty if it takes the place of the whole.

    The facts that are `dropped` go with those that are `replaced`, though the new text says nothing of them.
    """

    body: str
    replaced: list[Fact]
    kept: list[Fact]
    dropped: list[Fact]

    def with_text(self, text: str) -> str:
        """Return the note's body with a text in the place of the first replaced fact, and less the other replaced."""
        if not self.replaced or not (self.kept or without_comments(self.body) != self.body):
            return text
        first, *others = self.replaced
        body = _without(self.body, others)
        if first.text.endswith(";"):
            text = f"{text.rstrip('.;')};"
        elif body[first.end :].partition("\n")[0].strip() and not text.endswith(tuple(_FULL_STOPS)):
            text += first.text[-1] if first.text[-1] in "。！？" else "."  # or it would run into the next fact
        return body[: first.start] + text + body[first.end :]

    def remainder(self) -> str:
        """Return the note's body less the replaced facts."""
        return _without(self.body, self.replaced)


def correction_of(record: Record, body: str, text: str, *, force: bool) -> Correction:
    """Work out which facts in a note's `body` a text is about.

    Raises InvalidInput if there is no telling. With `force`, it is about them all.
    """
    is_by_hand = "author" not in record.properties
    opening, *joined = marks_of(record) or [""]
    facts = facts_in(body, by_sentence=True, by_clause=is_by_hand, joined=joined)
    is_rewritten = not is_by_hand and len(facts_in(text, by_sentence=False)) > 1
    replaced = facts
    if len(facts) > 1 and not is_rewritten:
        replaced = _about(facts, facts_in(text, by_sentence=True))
    if not replaced and (force or not facts):
        replaced = facts
    elif not replaced and not is_by_hand:
        replaced = _remembered_among(facts, opening)
    if not replaced and facts:
        raise InvalidInput(
            f"{record.note.id} holds {len(facts)} facts, and it is not clear which of them this corrects.",
            Advice(
                "Say it again in the words of that fact. To replace them all, add ",
                Argument("force", needs_consent=True),
                ".",
            ),
        )
    kept = [fact for fact in facts if fact not in replaced]
    return Correction(body, replaced, kept, _unmentioned(body, replaced, text))


def marks_of(record: Record) -> list[str]:
    """Return the mark of the first sentence that was remembered in a note, and those that go on from another."""
    marks = record.first(SENTENCES) or record.first(AUTO_TITLE) or ""
    return [mark for mark in marks.split() if mark != "false"]


def marks_for(text: str, *, by_agent: bool) -> list[str]:
    """Return the same for a new text. An agent is asked for one fact at a time, which further sentences explain."""
    lines = facts_in(text, by_sentence=False)
    marks = [_mark_of(line.text) for line in lines[:1]]
    if by_agent:
        later = [sentence for line in lines for sentence in facts_in(line.text, by_sentence=True)[1:]]
        marks += [_mark_of(sentence.text) for sentence in later[:_MOST_CONTINUATIONS]]
    return marks


def _remembered_among(facts: list[Fact], opening: str) -> list[Fact]:
    """Return the fact that was remembered, before anything was added to it. With no mark, that is the first."""
    if not opening:
        return facts[:1]
    return [fact for fact in facts if _mark_of(fact.text) == opening][:1]


def _mark_of(text: str) -> str:
    """It is of a text's first sentence, up to any link, which may be masked."""
    return checksum(title_for(_BETWEEN_SENTENCES.split(text[:_MARKED_CHARACTERS], 1)[0]))


def facts_in(body: str, *, by_sentence: bool, by_clause: bool = False, joined: Collection[str] = ()) -> list[Fact]:
    """Return a text's list items and lines or, `by_sentence`, their sentences. Headings and comments are no facts.

    With `by_clause`, a semicolon ends a sentence too. One whose mark is among `joined` is part of the one before.
    """
    spans = _blocks(body)
    if by_sentence:
        gaps = _BETWEEN_CLAUSES if by_clause else _BETWEEN_SENTENCES
        spans = [sentence for start, end in spans for sentence in _sentences(body, start, end, gaps, joined)]
    return [Fact(start, end, body[start:end]) for start, end in spans]


def _blocks(body: str) -> list[tuple[int, int]]:
    """A wrapped line, an indented one and code belong to what comes before them."""
    seen = body
    if without_comments(body) != body:
        seen = _COMMENT.sub(lambda comment: re.sub(r".", " ", comment[0]), body)
    blocks: list[tuple[int, int]] = []
    position = 0
    is_open = runs_on = False
    for line, prose in zip(seen.split("\n"), scan_blocks(seen).prose.split("\n"), strict=True):
        opening = _LINE_START.match(line)
        assert opening
        words = line[opening.end() :].rstrip()
        start = position + opening.end()
        position += len(line) + 1
        is_code = bool(words) and not prose.strip()
        if not is_code and _NO_FACT.match(words):
            is_open = False
            continue
        is_wrapped = is_open and not opening["bullet"] and (line[0].isspace() or (runs_on and words[0].islower()))
        if blocks and (is_code or is_wrapped):
            start = blocks.pop()[0]
        blocks.append((start, position - 1 - len(line) + len(line.rstrip())))
        is_open = True
        runs_on = len(line) >= _SHORTEST_WRAPPED_LINE or words.endswith(",")
    return [(start, end) for start, end in blocks if not body[start:end].endswith(":")]


def _sentences(
    body: str, start: int, end: int, gaps: re.Pattern[str], joined: Collection[str]
) -> list[tuple[int, int]]:
    """A sentence that goes on from the one before, as with "It" or "Because", is part of that."""
    spans = []
    for gap in _gaps_outside_code(body, start, end, gaps):
        is_joined = bool(joined) and _mark_of(body[gap.end() : end]) in joined
        if not is_joined and not _GOES_ON.match(body, gap.end()):
            spans.append((start, gap.start()))
            start = gap.end()
    return [*spans, (start, end)]


def _gaps_outside_code(body: str, start: int, end: int, gaps: re.Pattern[str]) -> list[re.Match[str]]:
    return [gap for gap in gaps.finditer(body, start, end) if body.count("`", start, gap.start()) % 2 == 0]


def _clauses(body: str, facts: list[Fact]) -> list[Fact]:
    """Divide facts at every full stop and semicolon, even where the next sentence goes on from the one before."""
    clauses = []
    for start, end, _ in facts:
        gaps = _gaps_outside_code(body, start, end, _BETWEEN_CLAUSES)
        starts = [start, *(gap.end() for gap in gaps)]
        ends = [*(gap.start() for gap in gaps), end]
        clauses += [Fact(first, last, body[first:last]) for first, last in zip(starts, ends, strict=True)]
    return clauses


def _about(facts: list[Fact], said: list[Fact]) -> list[Fact]:
    """Return those of several facts that some sentences are about, in their own order. Each is about one at most."""
    found: list[Fact] = []
    for sentence in said:
        least = _LEAST_LIKENESS
        if found:
            least = _LEAST_LIKENESS_OF_A_LATER_ONE
        *_, (second, _), (best, fact) = sorted((_likeness(sentence.text, fact.text), fact) for fact in facts)
        if best >= least and best > second:
            found.append(fact)
    return sorted(set(found))


def _unmentioned(body: str, replaced: list[Fact], text: str) -> list[Fact]:
    """Return the sentences among several that the new text neither corrects nor says again."""
    sentences = _clauses(body, replaced)
    if len(sentences) < 2:
        return []
    said = _clauses(text, facts_in(text, by_sentence=False))
    corrected = _about(sentences, said)
    repeated = {each.text for each in said}
    return [old for old in sentences if old not in corrected and old.text not in repeated]


def _likeness(new: str, old: str) -> float:
    difference = Difference.between(Signature.read(signature_of(new)), Signature.read(signature_of(old)))
    return difference.new.likeness(difference.old)


def _without(body: str, facts: list[Fact]) -> str:
    """Cut facts out, and with each its line if nothing but a bullet is left of that."""
    for start, end, _ in reversed(facts):
        before, after = body[:start], body[end:].lstrip(" \t")
        line_start = before.rfind("\n") + 1
        if after and not after.startswith("\n"):
            body = before + after
        elif _LINE_START.fullmatch(before, line_start):
            before, after = before[:line_start], after[1:]
            if not before or before.endswith("\n\n"):
                after = after.removeprefix("\n")
            body = before + after
        else:
            body = before.rstrip(" \t") + after
    return body.rstrip("\n")
