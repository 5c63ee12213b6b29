"""Which notes pass a question's operators."""

from collections.abc import Sequence

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.filters import Clause, Filter, property_clause, searched_docs, tag_clauses
from vaultkeeper.search.mentions import with_phrase
from vaultkeeper.search.operators import Kind, Token, is_quoted, pieces, unquoted
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.properties import key_form, value_form
from vaultkeeper.vault.text import caseless

_COMPARISON = lazy_pattern(r"([<>]=?) ?(-?\d+(?:\.\d+)?)")
_WITH_KEY = "doc IN (SELECT doc FROM properties WHERE key = ? AND {})"


def passing_all(snapshot: Snapshot, conditions: Sequence[Sequence[Token]]) -> set[int]:
    """Return the documents that pass at least one token of each condition."""
    docs = searched_docs(snapshot)
    for condition in conditions:
        docs = set().union(*(_passing(snapshot, token, docs) for token in condition))
    return docs


def _passing(snapshot: Snapshot, token: Token, among: set[int]) -> set[int]:
    found: set[int] = set()
    for value in token.alternatives:
        found |= _having(snapshot, token, value, among)
    if token.negated:
        return among - found
    return found


def _having(snapshot: Snapshot, token: Token, value: str, among: set[int]) -> set[int]:
    if token.kind is Kind.PROPERTY:
        return among & _selected(snapshot, _property_clauses(token.key, value))
    if not unquoted(value):
        return set()
    for piece in map(unquoted, pieces(value)):
        if token.kind is Kind.TAG:
            among = among & _selected(snapshot, tag_clauses(piece))
        elif token.kind in (Kind.PATH, Kind.FILE):
            among = among & _named(snapshot, token.kind, piece)
        else:
            among = with_phrase(snapshot, piece, among)
    return among


def _selected(snapshot: Snapshot, clauses: list[Clause]) -> set[int]:
    """Return the documents that meet any of the clauses."""
    return set().union(*(Filter((clause,)).docs(snapshot) or () for clause in clauses))


def _named(snapshot: Snapshot, kind: Kind, text: str) -> set[int]:
    wanted = caseless(text).replace("\\", "/").removeprefix("./")
    paths = dict(snapshot.db.execute("SELECT doc, path FROM notes"))
    if kind is Kind.FILE:
        paths = {doc: path.rpartition("/")[2] for doc, path in paths.items()}
    return {doc for doc, path in paths.items() if wanted in caseless(path)}


def _property_clauses(key: str, value: str) -> list[Clause]:
    """Return the ways to have a value: as all of a property, or unless it is quoted, as whole words of one."""
    key = key_form(key)
    if not value:
        return [Clause(_WITH_KEY.format("1"), (key,))]
    if value == "null":
        return [property_clause(key, "")]
    if comparison := _COMPARISON.fullmatch(value):
        compares = f"value GLOB '*[0-9]' AND CAST(value AS REAL) {comparison[1]} ?"
        return [Clause(_WITH_KEY.format(compares), (key, float(comparison[2])))]
    whole = property_clause(key, unquoted(value))
    if is_quoted(value) or key in ("type", "status"):
        return [whole]
    return [whole, Clause(_WITH_KEY.format("instr(' ' || value || ' ', ?)"), (key, f" {value_form(key, value)} "))]
