"""Weighing a note's words against its meaning."""

_SHARE = 0.5
_STRONG_LIKENESS = 0.4  # the closest note gets the whole share only if it is this close


def blend(
    keyword: list[float], likenesses: list[float | None], factors: list[float], *, alone: bool
) -> list[tuple[float, float]]:
    """Return what keywords and meaning each add to a score. A note with no vector stands on keywords alone."""
    share = 1 if alone else _SHARE
    best_words = max(keyword, default=0) or 1
    best_meaning = max([_STRONG_LIKENESS, *filter(None, likenesses)])
    parts = []
    for words, likeness, factor in zip(keyword, likenesses, factors, strict=True):
        if likeness is None:
            parts.append((words / best_words, 0.0))
        else:
            parts.append(((1 - share) * words / best_words, share * factor * max(likeness, 0) / best_meaning))
    return parts
