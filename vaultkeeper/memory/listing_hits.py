"""A search neither shows a hidden file that a record lists, nor finds the record by that file's name."""

from collections.abc import Iterable

from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.search.hits import Hit, Lead
from vaultkeeper.store.context import Context
from vaultkeeper.vault.note import NoteType

_MAY_LIST = (NoteType.HANDOFF, NoteType.WORKFLOW, NoteType.TASK)


def without_hidden_files(context: Context, question: str, hits: Iterable[Hit]) -> list[Hit]:
    """Return the hits with those names masked, less any that only such a name has matched."""
    kept = []
    for hit in hits:
        snippet = _masked(context, hit, hit.snippet)
        if snippet != hit.snippet and _is_found_by_hidden_name(context, question, hit):
            continue
        leads = tuple(lead for lead in hit.links if not _may_name_a_file(lead))
        kept.append(replace(hit, snippet=snippet, links=leads))
    return kept


def _masked(context: Context, hit: Hit, text: str) -> str:
    if hit.type not in _MAY_LIST:
        return text
    from vaultkeeper.store import listed_files

    return listed_files.without_hidden_files(context.settings, context.place(), hit, text)


def _may_name_a_file(lead: Lead) -> bool:
    """A passage that only a link leads to is left out if it has any of such a list."""
    if lead.type is NoteType.HANDOFF:
        return "`" in lead.snippet
    if lead.type not in _MAY_LIST:
        return False
    from vaultkeeper.store.listed_files import listed_in

    return bool(listed_in(lead.type, lead.snippet))


def _is_found_by_hidden_name(context: Context, question: str, hit: Hit) -> bool:
    """Of a question with a phrase, one word that only a hidden name has is enough."""
    from vaultkeeper.index.phrases import stems_of
    from vaultkeeper.vault.elsewhere import content_of
    from vaultkeeper.vault.masks import HIDDEN_FILE
    from vaultkeeper.vault.text import decode

    text = f"{hit.title}\n{decode(content_of(hit.file) or b'')}"
    asked = set(stems_of(question)).intersection(stems_of(text))
    in_sight = asked.intersection(stems_of(_masked(context, hit, text).replace(HIDDEN_FILE, "")))
    if '"' in question:
        return in_sight != asked
    return bool(question.strip()) and not in_sight
