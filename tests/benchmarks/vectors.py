"""Embedding a large vault once, and sharing its vectors among benchmarks and runs.

A vector is stored by the hash of its text, so it serves any copy of a note in any home folder.
"""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def shared_vectors(home):
    """Give a Continuum home the vectors in the folder BENCH_CACHE, and afterwards save its own there.

    That folder is laid out as a home's `cache/vectors`. Run `embeddings refresh` inside the block.
    """
    if not os.environ.get("BENCH_CACHE"):
        yield
        return
    shared, own = Path(os.environ["BENCH_CACHE"]), Path(home, "cache", "vectors")
    _add_vectors(shared, own)
    try:
        yield
    finally:
        _add_vectors(own, shared)


def _add_vectors(source, target):
    """Copy the vectors of each model. Which notes they belong to is left for a refresh to find."""
    target.mkdir(parents=True, exist_ok=True)
    for file in source.glob("*.sqlite"):
        copy = target / file.name
        is_new = not copy.exists()
        if is_new:
            shutil.copyfile(file, copy)
        with closing(sqlite3.connect(copy, timeout=60, isolation_level=None)) as db:
            if is_new:
                db.execute("DELETE FROM notes")
            else:
                db.execute("ATTACH ? AS source", (str(file),))
                db.execute("INSERT OR IGNORE INTO vectors SELECT * FROM source.vectors")
