"""A message on one line, as a briefing or a hook tells it."""

from vaultkeeper.config import Settings
from vaultkeeper.store.records import Record
from vaultkeeper.vault import quoting
from vaultkeeper.vault.comments import without_comments
from vaultkeeper.vault.projects import belongs
from vaultkeeper.work.bylines import byline
from vaultkeeper.work.messages import as_message

_PROJECT_BYTES = 80


def message_line(record: Record, settings: Settings, project: str | None, size: int) -> str:
    """Return its id, sender and date, its project if that is another, and at most `size` bytes of its text."""
    message = as_message(record, read=False)
    marks = [quoting.day(record.when)]
    if not belongs(message.project, project):
        marks.append(f"in the project {quoting.mark(quoting.short_line(message.project or '', _PROJECT_BYTES))}")
    sender = byline(message.author, message.user, settings)
    text = quoting.short_line(without_comments(message.text), size)
    return f"- {message.id} ({', '.join(marks)}) from {sender}: {text}"
