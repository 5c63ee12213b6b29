"""Regular expressions that are compiled when first used. A command loads dozens, and needs few of them."""

import re


class LazyPattern:
    """Stands for a compiled pattern."""

    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def compiled(self) -> re.Pattern[str]:
        """Compile it now. `re` keeps the result."""
        return re.compile(self._source, self._flags)

    def __getattr__(self, name: str) -> object:
        found = getattr(self.compiled(), name)
        setattr(self, name, found)  # the next use finds it without coming here
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return what `re.compile` would. Call its methods: the functions of `re` do not take it."""
    return LazyPattern(source, flags)  # type: ignore[return-value]  # `typing.cast` is slow to load for a hook
