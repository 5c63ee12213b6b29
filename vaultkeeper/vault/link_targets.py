"""What a link asks for, however it was typed. `index.link_resolver` decides which note that is."""

from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.text import caseless

# A link as Continuum writes it. A board follows thousands of these for one question, so they are read in one step.
_USUAL_LINK = lazy_pattern(rf"\[\[(\w[^|#]*\(({ids.PATTERN})\))\]\]")


class Target(NamedTuple):
    """The `path` or name in a link, less any heading and label, and the id that it holds, if any."""

    path: str
    id: str | None

    @property
    def name(self) -> str:
        """The last part of the path, with no `.md`, in the form in which names are compared."""
        return caseless(names.stem(self.path))

    @property
    def text(self) -> str:
        """What to call the note if it cannot be found."""
        return self.id or names.stem(self.path)


def target_of(path: str, label: str = "") -> Target:
    """Read the parts of a link. A link to a note with no id in its name carries the id in its label."""
    name = names.stem(path)
    return Target(path, ids.split_name(name)[1] or ids.as_id(name) or ids.split_name(label)[1])


def read_target(text: str) -> Target:
    """Read a property's value: a wikilink, or by hand just a title or an id."""
    if usual := _USUAL_LINK.fullmatch(text):
        return Target(usual[1], usual[2])
    text = text.strip()
    if not (text.startswith("[[") and text.endswith("]]")):
        return target_of(text)
    return target_of(*split_wikilink(text[2:-2]))


def split_wikilink(inside: str) -> tuple[str, str]:
    """Return the path and the label of what stands between a wikilink's brackets. A heading is dropped."""
    destination, _, label = inside.replace("\\|", "|").partition("|")
    return destination.partition("#")[0].strip(), label
