"""The messages of an environment in bulk. There may be thousands, so they are counted without being read."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.store.store import Store

_ROUTE = ("to", "to_user", "to_holder_of", "reply_to", "user", "agent", "author", "machine", "workspace", "subagent")


class Route(NamedTuple):
    """The messages that one sender has addressed alike: their `to`, the document of one, and how many they are."""

    to: list[str]
    doc: int
    messages: int


def routes_of_messages(store: Store, *, but_docs: Iterable[int], but_keys: Iterable[str]) -> list[Route]:
    """Return the routes of all messages but some. The keys are those of `work.read_marks.key_of`."""
    snapshot = store.snapshot_of(store.vault)
    values = ", ".join(f"'$.{key}'" for key in _ROUTE)
    statement = f"""SELECT json_extract(own_properties, {values}), max(doc), count(*) FROM notes
        WHERE type = 'message' AND doc NOT IN (SELECT value FROM json_each(:docs))
        AND id NOT IN (SELECT value FROM json_each(:keys))
        AND substr(hash, 1, 16) || ' ' || CAST(modified AS INTEGER) NOT IN (SELECT value FROM json_each(:keys))
        GROUP BY 1"""
    left_out = {"docs": json.dumps(list(but_docs)), "keys": json.dumps(list(but_keys))}

    def read() -> list[Route]:
        rows = snapshot.db.execute(statement, left_out)
        return [Route(json.loads(route)[0] or [], doc, count) for route, doc, count in rows]

    return kept_answer([snapshot], statement, read, also=left_out)
