"""A record's body as an agent is told it unasked."""

from collections.abc import Sequence

from vaultkeeper.store.records import Record
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.comments import without_comments


def uncommented_body(record: Record, known: Sequence[str] = ()) -> Body:
    """Return a body without its `%% comments %%`, which may span sections. It is for reading, never for an edit."""
    return Body(without_comments(record.body().whole()).encode(), 0, known)
