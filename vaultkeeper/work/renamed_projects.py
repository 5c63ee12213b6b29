"""Keeping claims in force when their project is bound under another name. Their paths start with that name."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import ContinuumError
from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.claim_views import Claim, read_active_claims
from vaultkeeper.work.claims import leave_table
from vaultkeeper.work.hidden_claims import read_hidden_claims


@contextmanager
def claims_following(context: Context) -> Iterator[None]:
    """Around a change of this project's binding, give its new name to the claims that this machine made in it."""
    with context.writer.locked():
        before = None
        with suppress(ContinuumError):  # the binding may be what mends that
            before = context.place()
        yield
        place = context.place()
        if before is None or before.project != place.project:
            _rename_claims(context, before, place)


def _rename_claims(context: Context, before: Place | None, place: Place) -> None:
    if not place.environment or not place.project:
        return
    context = replace(context, check_user=None)  # a claim's workspace says whose it is

    def in_force(store: Store) -> list[tuple[Claim, Record]]:
        return read_active_claims(store, context.settings) + read_hidden_claims(store, context.settings)

    claims = context.read(in_force, before_write=True)
    # After `env unbind`, only the claims still say what the project was called.
    old_names = {caseless(claim.project or "") for claim, _ in claims if claim.workspace == place.workspace}
    if before and before.environment == place.environment:
        old_names.add(caseless(before.project or ""))
    old_names -= {"", caseless(place.project)}
    other_clones = {caseless(each.project) for each in load_registry(context.settings).projects_of(place.environment)}
    for claim, record in claims:
        if claim.workspace == place.workspace:
            _rename(context, claim, record, old_names, place.project)
        elif claim.machine == place.machine:
            _rename(context, claim, record, old_names - other_clones, place.project)
    if old_names:
        leave_table(context)


def _rename(context: Context, claim: Claim, record: Record, old_names: set[str], name: str) -> None:
    def renamed(path: str) -> str:
        first, slash, rest = path.partition("/")
        if caseless(first) in old_names:
            return name + slash + rest
        return path

    changes: dict[str, NewValue] = {}
    if caseless(claim.project or "") in old_names:
        changes["project"] = name
    for key in ("paths", "except"):
        paths = record.properties.get(key, [])
        if (new_paths := list(map(renamed, paths))) != paths:
            changes[key] = new_paths
    if changes:
        edit_record(context, record, None, changes)
