"""What a read does when conversations have to be hidden anew."""

from vaultkeeper.errors import CannotWrite


class ConversationsOutdated(Exception):
    """The index of conversations must be opened again or, if the new audiences were not `recorded`, left out."""

    def __init__(self, *, recorded: bool) -> None:
        self.recorded = recorded


def left_out_warning(cause: BaseException | None) -> str:
    """Return what to say when conversations are left out."""
    warning = "Conversations are left out: they could not be checked against hidden notes."
    if isinstance(cause, CannotWrite):
        return f"{warning} {cause.in_full}"
    return warning
