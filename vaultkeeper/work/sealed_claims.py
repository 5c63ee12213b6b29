"""What the table keeps of a hidden claim: enough to recognise its paths and its holder, and not to name them."""

from typing import Any

from vaultkeeper.work.claim_spellings import sealed, sealed_spelling, spelt

# The session and the subagent stay as they are, since it must be asked whether they still run.
_SEALED_FIELDS = ("user", "agent", "machine", "workspace")


def as_hidden(claim: Any) -> Any:
    """Return a claim of the table, in the form that a ListedClaim is made from, as a hidden one is kept."""
    if claim["is_hidden"]:
        return claim
    holder = claim["holder"]
    return {
        **claim,
        "files": claim["files"][:1],
        "holder": holder | {field: sealed(holder[field]) for field in _SEALED_FIELDS if holder[field]},
        "paths": [wordless_path(sealed_locations(path["locations"])) for path in claim["paths"]],
        "exceptions": sealed_locations(claim["exceptions"]),
        "rests_on": [],
        "is_settled": False,
        "is_hidden": True,
    }


def sealed_locations(locations: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Return a path's `locations` as those of a hidden claim are kept. Links are followed now, and not later."""
    return [(sealed_spelling(spelling), False) for spelling in sorted(spelt(locations))]


def wordless_path(locations: list[tuple[str, bool]]) -> Any:
    """Return what a ListedPath is made from, with nothing for a denial to say."""
    return {"locations": locations, "to_others": "", "to_namesakes": ""}
