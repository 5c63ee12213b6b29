"""Reading a term's postings from a Whoosh segment in one piece, instead of one document at a time."""

import pickle
import struct
from io import BytesIO
from itertools import accumulate
from pathlib import Path

from whoosh.filedb.filetables import OrderedHashReader
from whoosh.filedb.structfile import StructFile

from vaultkeeper.index.fields import Field, Postings
from vaultkeeper.index.state import INDEX_NAME, CacheDamaged, Segment

_EXTENT = struct.Struct("!qi")  # the end of a term's record: where its postings are, and their length
_BLOCK_START_BYTES = 8


class SegmentReader:
    """An open segment. Any failure to read it raises CacheDamaged."""

    def __init__(self, folder: Path, segment: Segment) -> None:
        self._first = segment.first
        base = f"{folder}/{INDEX_NAME}_{segment.id}"
        try:
            self._postings = open(f"{base}.pst", "rb")  # noqa: SIM115 (closed by `close`)
            self._terms = OrderedHashReader(StructFile(open(f"{base}.trm", "rb")))  # noqa: SIM115
            self._prefixes = {name: struct.pack("!H", n) for name, n in self._terms.extras["fieldmap"].items()}
        except Exception as error:  # noise in a pickle can raise anything
            raise CacheDamaged from error

    def postings(self, field: Field, term: str) -> Postings | None:
        """Return a term's postings, deleted documents included, or None if the segment lacks the term."""
        try:
            record = self._terms.get(self._prefixes[field] + term.encode())
            if record is None:
                return None
            offset, size = _EXTENT.unpack(record[-_EXTENT.size :])
            self._postings.seek(offset + _BLOCK_START_BYTES)
            block = BytesIO(self._postings.read(size - _BLOCK_START_BYTES))
            pickle.load(block)  # the block's summary
            steps, counts, _ = pickle.load(block)
            return Postings(list(accumulate(steps, initial=self._first))[1:], counts)
        except Exception as error:
            raise CacheDamaged from error

    def close(self) -> None:
        """Close the segment's files."""
        self._terms.close()
        self._postings.close()
