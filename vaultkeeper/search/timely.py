"""Answering a question that names a time. Notes from then come first, but a note's date never hides an answer."""

import json
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import title_form
from vaultkeeper.reporting import Collected, Reporter
from vaultkeeper.search.filters import Clause, Filter, date_clauses, searched_docs
from vaultkeeper.search.hits import Hit
from vaultkeeper.search.mentions import with_phrase, with_word
from vaultkeeper.search.query import Query, content_words, parse_query
from vaultkeeper.search.question import When
from vaultkeeper.search.recall import Request, unranked
from vaultkeeper.search.terms import Term, find_terms
from vaultkeeper.search.time_reading import CATEGORY_WORDS, DEEDS

_FAIR_SHARE = 0.6  # of the topic, or of the best score
_MOST_BEFORE_BEST = 2
_FEW = 3

Docs = list[set[int]]
"""Some documents of each snapshot."""


class TimedSearch(NamedTuple):
    """`query` still has the time's words. `rank` searches, and `by_meaning` says whether a model helps it."""

    snapshots: list[Snapshot]
    query: Query
    when: When
    request: Request
    rank: Callable[[Query, list[Term], Request, Reporter], list[Hit]]
    by_meaning: bool

    def hits(self, reporter: Reporter) -> list[Hit]:
        """Return the answer, and report how the time was read."""
        allowed = self.request.among or [searched_docs(snapshot) for snapshot in self.snapshots]
        then = allowed
        if period := self.when.period:
            then = self._where(allowed, *date_clauses(period.first, period.last + timedelta(1)))
        warnings = Collected()
        found = self._called(allowed, [self.query.text]) + self._found(allowed, then, warnings)
        hits = _each_once(found)[: self.request.limit]
        places = self._places(hits)
        reporter.warn(_reading(self.when, [_is_among(places.get(hit.file), then) for hit in hits]))
        _pass_on(warnings, reporter)
        return hits

    def _found(self, allowed: Docs, then: Docs, reporter: Reporter) -> list[Hit]:
        if self.when.topic:
            return self._on_topic(then, reporter)
        return self._of_the_time(allowed, then)

    def _of_the_time(self, allowed: Docs, then: Docs) -> list[Hit]:
        """Answer a question with no topic: what fits it, the notes that speak of that time, then all else from then."""
        fitting = self._fitting(then)
        others, of_other_times = then, []
        if fitting:  # a file's own time is too little reason to stand beside those
            others = self._where(then, Clause("created IS NOT NULL"))
        else:
            of_other_times = self._on_the_deed()
        newest = self._newest(others)
        return [
            *self._called(allowed, self._names_of_time()),
            *fitting,
            *self._mentioning(allowed, then),
            *newest[:_FEW],
            *of_other_times,
            *newest,
        ]

    def _on_the_deed(self) -> list[Hit]:
        """Return the best note of any time on the question's verb, such as "ship", which may be its topic after all."""
        rest = parse_query(self.when.rest, self.snapshots)
        if set(rest.words).isdisjoint(DEEDS.split()):
            return []
        ranked = self.rank(rest, find_terms(self.snapshots, rest), self.request, Collected())
        return [hit for hit in ranked[:1] if not hit.weak]

    def _on_topic(self, then: Docs, reporter: Reporter) -> list[Hit]:
        """Answer with the notes from then that are on the topic, then those from other times."""
        rest = parse_query(self.when.rest, self.snapshots)
        terms = find_terms(self.snapshots, rest)
        topic = [term for term in terms if not term.forms.keys().isdisjoint(self.when.topic)]
        of_any_time, of_then = Collected(), Collected()
        if any(phrase.is_named for phrase in self.when.phrases):  # a note from June may well say "in March"
            ranked = self.rank(self.query, find_terms(self.snapshots, self.query), self._kept_to(topic), of_any_time)
        else:
            ranked = self.rank(rest, terms, self.request, of_any_time)
        timely = []
        if any(then):
            timely = self.rank(rest, terms, self.request._replace(among=then), of_then)
        share = self._shares([*ranked, *timely], topic)
        if first := _first(ranked, timely, share):
            _pass_on(of_then, reporter)
            return [*first, *ranked, *timely]
        _pass_on(of_any_time, reporter)
        if rest.phrases or any(share[hit.file] >= _FAIR_SHARE for hit in ranked):
            return [*ranked, *timely]
        # The words match little, so the time is the best clue. Only a model can know better.
        closest = []
        if self.by_meaning:
            closest = [hit for hit in ranked[:1] if not share[hit.file] or not hit.weak]
        listed = _each_once([*timely, *self._fitting(then), *self._newest(then)])
        return [*closest, *listed[:_FEW], *ranked[:_FEW], *listed, *ranked]

    def _kept_to(self, topic: list[Term]) -> Request:
        """Return the request for the notes that have a word of the topic, so that a date alone crowds none out."""
        if self.by_meaning or not any(term.notes for term in topic):
            return self.request
        having = [set().union(*(term.found[at].docs for term in topic)) for at in range(len(self.snapshots))]
        among = self.request.among or having
        return self.request._replace(among=[docs & more for docs, more in zip(having, among, strict=True)])

    def _fitting(self, then: Docs) -> list[Hit]:
        """Return the notes of the category that is asked for, then those that have the question's verb."""
        asked = set(content_words(self.when.rest))
        hits = []
        for category, words in CATEGORY_WORDS.items():
            if asked.intersection(words.split()):
                hits += self._newest(self._where(then, Clause("category = ?", (category,))))
        verbs = asked.intersection(" ".join([*CATEGORY_WORDS.values(), DEEDS]).split())
        having = [set().union(*(with_word(snapshot, verb) for verb in verbs)) for snapshot in self.snapshots]
        return hits + self._newest([docs & more for docs, more in zip(then, having, strict=True)])

    def _names_of_time(self) -> list[str]:
        """Return what a note about the time might be called: "Today", or "March 2024" for "in March 2024"."""
        names = [phrase.typed for phrase in self.when.phrases]
        return names + [phrase.typed.partition(" ")[2] for phrase in self.when.phrases if phrase.is_named]

    def _called(self, allowed: Docs, names: list[str]) -> list[Hit]:
        """Return the notes that have one of some titles or aliases."""
        forms = list(filter(None, map(title_form, names)))
        titled = "doc IN (SELECT doc FROM titles WHERE form IN (SELECT value FROM json_each(?)))"
        return self._newest(self._where(allowed, Clause(titled, (json.dumps(forms),))))

    def _mentioning(self, allowed: Docs, then: Docs) -> list[Hit]:
        """Return a few notes from other times that use the phrase. An older note's "last week" is another week."""
        phrase = self.when.phrases[0]
        others = [docs - timely for docs, timely in zip(allowed, then, strict=True)]
        if not phrase.is_named:
            others = self._where(others, Clause("created IS NOT NULL"), *date_clauses(phrase.period.first, None))
        saying = [with_phrase(each, phrase.typed, docs) for each, docs in zip(self.snapshots, others, strict=True)]
        return self._newest(saying)[:_FEW]

    def _newest(self, docs: Docs) -> list[Hit]:
        return unranked(self.snapshots, self.query, self.request._replace(among=docs))

    def _where(self, among: Docs, *clauses: Clause) -> Docs:
        wanted = Filter(clauses)
        return [docs & (wanted.docs(each) or set()) for each, docs in zip(self.snapshots, among, strict=True)]

    def _places(self, hits: list[Hit]) -> dict[Path, tuple[int, int]]:
        """Return the snapshot's number and the document of each hit's file."""
        paths = json.dumps([hit.path for hit in hits])
        return {
            indexed.note.file: (number, indexed.doc)
            for number, snapshot in enumerate(self.snapshots)
            for indexed in snapshot.notes_where("path IN (SELECT value FROM json_each(?))", (paths,))
        }

    def _shares(self, hits: list[Hit], terms: list[Term]) -> dict[Path, float]:
        """Return how much of the terms' weight each hit's file has, from 0 to 1."""
        places = self._places(hits)
        total = sum(term.weight for term in terms) or 1
        shares = {}
        for hit in hits:
            held = [term for term in terms if _is_among(places.get(hit.file), [each.docs for each in term.found])]
            shares[hit.file] = sum(term.weight for term in held) / total
        return shares


def _first(ranked: list[Hit], timely: list[Hit], share: dict[Path, float]) -> list[Hit]:
    """Return the notes from then that are nearly as good as any, and among them a better one from another time."""
    if not ranked:
        return timely
    best = ranked[0]
    are_timely = {hit.file for hit in timely}
    close = [hit for hit in ranked if hit.file in are_timely and hit.score >= _FAIR_SHARE * best.score]
    most = max(share.values())
    first = _each_once([*close, *(hit for hit in timely if share[hit.file] >= most > 0)])
    if not best.weak:
        first = [hit for hit in first if not hit.weak]
    if first and share[best.file] > share[first[0].file]:
        first.insert(_MOST_BEFORE_BEST, best)
    return first


def _pass_on(warnings: Collected, reporter: Reporter) -> None:
    for message in warnings.messages:
        reporter.warn(message)


def _is_among(place: tuple[int, int] | None, docs: Docs) -> bool:
    return place is not None and place[1] in docs[place[0]]


def _each_once(hits: Iterable[Hit]) -> list[Hit]:
    firsts: dict[Path, Hit] = {}
    for hit in hits:
        firsts.setdefault(hit.file, hit)
    return list(firsts.values())


def _reading(when: When, are_from_then: list[bool]) -> str:
    """Say how the time was read, and which hits are from then."""
    typed = " and ".join(f'"{phrase.typed}"' for phrase in when.phrases)
    if when.period is None:
        return f"The dates that were given take the place of {typed}."
    reading = f"Read {typed} as {when.period}."
    if not any(are_from_then):
        return f"{reading} Found nothing dated then."
    if all(are_from_then):
        return reading
    numbers = ", ".join(str(number) for number, is_from_then in enumerate(are_from_then, 1) if is_from_then)
    return f"{reading} The hits dated then: {numbers}."
