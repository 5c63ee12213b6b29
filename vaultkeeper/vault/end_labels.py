"""The words with which an imported memory opens to say when it ends, such as `Until 2027-03-01:`."""

from vaultkeeper.system.patterns import lazy_pattern

_PLAIN_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?"
_IS_PLAIN_DATE = lazy_pattern(rf"{_PLAIN_DATE}\Z")
_LABEL = lazy_pattern(rf'\A(\s*)Until (?:{_PLAIN_DATE}|"[^\n]{{1,100}}?"):(?: |$|(?=\n))')


def end_label(end: str) -> str:
    """Return the label for an end as it was typed. What is no plain date is in quotes."""
    if _IS_PLAIN_DATE.match(end):
        return f"Until {end}:"
    return f'Until "{end}":'


def without_end_label(text: str) -> str:
    """Return what a text is about, on the same lines. Two memories are not on one matter for ending on one day."""
    if "Until " not in text:
        return text
    return _LABEL.sub(r"\1", text)
