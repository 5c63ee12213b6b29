"""The `confirm` argument of the methods that take a claim or a task."""

from collections.abc import Callable
from typing import TypeVar

from vaultkeeper.memory.reach import Reach

Result = TypeVar("Result")


def taking(reach: Reach, act: Callable[[Reach], Result], *, confirm: bool) -> Result:
    """Act, and with `confirm` only so that the remote accepts it."""
    if not confirm:
        return act(reach)
    from vaultkeeper.sync.confirming import confirmed

    return confirmed(reach, lambda: act(reach))
