"""Whether a session has messages to hear. It is asked after every tool call, so it reads no note unless one is new."""

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.hooks.watches import kept_answer

MORE_WAIT = "messages-wait"


def new_messages(session: Session, folder: str, said: str, room: int) -> str:
    """Return the messages that a session has not been told, in at most `room` bytes. The rest wait for its next hook.

    `said` is what this hook tells it anyway. A message that is listed there counts as told.
    """
    if session.read("start") is None or kept_answer(session, session.own(MORE_WAIT), folder) is False:
        return ""
    from vaultkeeper.hooks.message_delivery import deliver

    return deliver(session, folder, said, room)
