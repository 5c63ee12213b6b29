"""The files that their path alone rules out as claims. The hook before an edit loads this.

They are most of an environment's notes, and the hook has no time to look at each.
"""

_IDS_OF_OTHER_RECORDS = ("(K-", "(J-", "(D-", "(H-", "(M-")
_ID_AND_ENDING = len("(K-k3f9x2ab).md")


def is_never_a_claim(own_path: str) -> bool:
    """Tell whether a file is outside `Claims/`, and named as a memory, journal entry, digest, handoff or message is.

    `own_path` is from the environment folder.
    """
    is_named_so = own_path.endswith(").md") and own_path.startswith(_IDS_OF_OTHER_RECORDS, -_ID_AND_ENDING)
    return is_named_so and own_path.partition("/")[0].lower() != "claims"
