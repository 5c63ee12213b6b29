"""Documents inverted in memory: the source of a new segment, or a stand-in for one that cannot be written."""

from collections import defaultdict

from vaultkeeper.index.documents import Document
from vaultkeeper.index.fields import Field, Postings


class Batch:
    """Documents numbered from 0 here and, once the batch has its place, from `first` in the whole index."""

    def __init__(self) -> None:
        self.first = 0
        self.paths: list[str] = []
        self.lengths: dict[Field, list[int]] = {field: [] for field in Field}
        # Document, count, document, count and so on: one flat list a term is the cheapest to build.
        self.terms: dict[Field, defaultdict[str, list[int]]] = {field: defaultdict(list) for field in Field}

    def add(self, path: str, document: Document) -> int:
        """Add a document and return its number here."""
        number = len(self.paths)
        self.paths.append(path)
        for field, counts in ((Field.TEXT, document.text), (Field.NAME, document.name)):
            self.lengths[field].append(counts.total() or 1)
            terms = self.terms[field]
            for term, count in counts.items():
                terms[term] += (number, count)
        return number

    def postings(self, field: Field, term: str) -> Postings | None:
        """Return a term's postings, or None if no document here has it."""
        flat = self.terms[field].get(term)
        return Postings([self.first + number for number in flat[::2]], flat[1::2]) if flat else None

    def close(self) -> None:
        """Do nothing; a segment on disk has files to close."""
