"""Telling operators from text that looks like them. The notes decide: `rm -rf` is text where a note says so."""

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.mentions import is_said
from vaultkeeper.search.operator_filter import passing_all
from vaultkeeper.search.operators import Kind, Token, is_quoted, tokens_of, unquoted
from vaultkeeper.search.query import content_words
from vaultkeeper.search.question import Question

_MOST_WORDS_BESIDE = 12


def read_operators(text: str, snapshots: list[Snapshot]) -> Question:
    """Take the operators out of any text."""
    tokens = tokens_of(text)
    beside = content_words(" ".join(token.whole for token in tokens if not token.is_operator))[:_MOST_WORDS_BESIDE]
    remarks: list[str] = []
    settled = {token: _settled(token, snapshots, beside, remarks) for token in dict.fromkeys(tokens)}
    kept: list[str] = []
    conditions = []
    for group in _joined_by_or([settled[token] for token in tokens if settled[token].whole]):
        if not _is_condition(group):
            kept.append(" or ".join(token.whole for token in group))
            continue
        conditions.append(tuple(group))
        kept += [unquoted(token.value) for token in group if not token.is_operator]
    if conditions:
        remarks.insert(0, f"Kept to notes {', and '.join(map(_described, conditions))}.")
    return Question(" ".join(kept), tuple(conditions), remarks=tuple(remarks))


def _settled(token: Token, snapshots: list[Snapshot], beside: list[str], remarks: list[str]) -> Token:
    """Return the token as it is meant. Adds to `remarks` where Obsidian would read it otherwise."""
    if not token.is_operator:
        return token
    if _is_meant_as_text(token, snapshots, beside):
        return token.as_text()
    if token.is_pattern:
        remarks.append(f"Regular expressions are not supported, so {token.typed} was left out.")
        return Token("", "", Kind.TEXT, "")
    if token.kind is Kind.PLACED_TEXT:
        remarks.append(f"{token.key}: was read as words anywhere in a note, in any letter case.")
        if not token.negated:
            words = " or ".join(token.alternatives)
            return Token(words, words, Kind.TEXT, words)
    if token.kind is Kind.PROPERTY and not token.negated and not _passes_any(token._replace(value=""), snapshots):
        if _passes_any(token, snapshots):  # a record's type and scope need not be stated
            return token
        remarks.append(f"No note has the property {token.key}, so {token.typed} was read as words.")
        return token.as_text()
    return token


def _is_meant_as_text(token: Token, snapshots: list[Snapshot], beside: list[str]) -> bool:
    if token.kind is Kind.TEXT:
        return not is_quoted(token.value) and is_said(snapshots, token.typed, beside)
    if token.kind is Kind.PROPERTY and not token.value and beside and is_said(snapshots, token.typed, beside):
        return True
    # A note that embeds a search says `tag:#work` too, so a filter that keeps any note stays a filter.
    is_filter = token.kind is not Kind.PLACED_TEXT and _passes_any(token._replace(negated=False), snapshots)
    return not is_filter and is_said(snapshots, token.typed)


def _passes_any(token: Token, snapshots: list[Snapshot]) -> bool:
    return any(passing_all(snapshot, [[token]]) for snapshot in snapshots)


def _joined_by_or(tokens: list[Token]) -> list[list[Token]]:
    """Group each token with the one before it if `OR` stands between them."""
    groups: list[list[Token]] = []
    is_joined = False
    for at, token in enumerate(tokens):
        if is_joined:
            groups[-1].append(token)
            is_joined = False
        elif token.whole == "OR" and 0 < at < len(tokens) - 1:
            is_joined = True
        else:
            groups.append([token])
    return groups


def _is_condition(group: list[Token]) -> bool:
    """Plain words need no `OR`, since a note may have any of them. Phrases do, since it must have them all."""
    return any(token.is_operator or (len(group) > 1 and is_quoted(token.value)) for token in group)


def _described(condition: tuple[Token, ...]) -> str:
    described = []
    for token in condition:
        if token.negated:
            described.append(f"without {token.typed[1:]}")
        else:
            described.append(f"with {token.typed}")
    return " or ".join(described)
