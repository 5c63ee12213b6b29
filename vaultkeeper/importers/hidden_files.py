"""An import makes a copy that does not follow its source, so it takes nothing that the copy's readers may not see."""

from pathlib import Path

from vaultkeeper.importers.histories import HOSTS
from vaultkeeper.memory.inventory import Imported, imports_vault, read_inventory
from vaultkeeper.store.context import Context
from vaultkeeper.vault.audience import Audience, audience_of_bytes, audience_of_file
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import Unreadable


def refuse_if_hidden(context: Context, file: Path, reader: Audience) -> None:
    """Raise Unreadable for a file that is hidden from a reader."""
    audience = audience_of_file(file, context.settings.state)
    if audience is Audience.NOBODY:
        raise Unreadable("it is private or excluded")
    if audience < reader:
        raise Unreadable("it is personal")


def is_hidden_import(vault: Vault, imported: Imported) -> bool:
    """Tell whether an imported conversation has a note that is private or excluded now."""
    if imported.kind not in HOSTS:
        return False
    exclusions = Exclusions(vault)
    for path in imported.marks:
        file = vault.root / path
        if exclusions.cover(path) or (file.is_file() and audience_of_bytes(file.read_bytes()) is Audience.NOBODY):
            return True
    return False


def visible_imports(context: Context) -> list[Imported]:
    """Return what has been imported, less the hidden conversations, whose records repeat their titles."""
    vault = imports_vault(context, set_up=False)
    if not vault:
        return []
    return [each for each in read_inventory(vault).values() if not is_hidden_import(vault, each)]
