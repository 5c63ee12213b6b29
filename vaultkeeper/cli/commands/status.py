"""`continuum status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import vault_option
from vaultkeeper.diagnostics.status import Status
from vaultkeeper.reporting import counted
from vaultkeeper.vault import quoting
from vaultkeeper.vault.sync_state import SyncState

if TYPE_CHECKING:
    from vaultkeeper.diagnostics.activity import Event


@click.command("status", short_help="Say where the notes are, and which need attention.")
@click.option("--events", is_flag=True, help="List recent activity instead.")
@click.option("--limit", type=click.IntRange(min=1), default=50, metavar="N", help="The most events. Default: 50.")
@vault_option
@click.pass_obj
def command(console: Console, events: bool, limit: int, vault: str | None) -> None:
    """Say where this project's notes are, how many there are, and which files need attention.

    \b
    Example:
      continuum status
    """
    if events:
        found = console.open(vault).events(limit=limit)
        rows = map(_event_line, found)
        console.result(found, lambda: map(console.line, rows))
        return
    status = console.open(vault).status()
    console.result(status, lambda: _lines(console, status))


def _event_line(event: "Event") -> str:
    text = f"{event.agent}: {event.text}" if event.agent else event.text
    return f"{event.when[:16].replace('T', ' ')}  {event.id}  {event.kind:9} {text}"


def _lines(console: Console, status: Status) -> Iterator[str]:
    for label, text in (*_place_rows(status), *_state_rows(status)):
        yield f"{console.line(f'{label:12}', 'bold')} {console.line(text)}"
    for problem in status.problems:
        yield f"  {console.line(quoting.line_start(problem.place), 'cyan')}: {console.line(problem.message)}"


def _place_rows(status: Status) -> Iterator[tuple[str, str]]:
    if status.project:
        yield "Project", f"{status.project}, in {status.root}"
    if status.environment:
        yield "Environment", f"{status.environment.name}, in {status.environment.folder}"
    for vault in status.vaults:
        label = "Personal" if vault.personal else "Vault"
        yield label, f"{vault.root}, {counted(vault.notes, 'note')}"
        if not vault.cached:
            yield "", f"Its index cannot be saved in {vault.index}, so answers are slower."
    records = [f"{type_} {count:,}" for type_, count in sorted(status.types.items()) if type_ != "note"]
    if records:
        yield "Records", ", ".join(records)


def _state_rows(status: Status) -> Iterator[tuple[str, str]]:
    if status.embeddings:
        yield "Search", f"keywords, and meaning with {status.embeddings}"
    else:
        yield "Search", "keywords"
    if status.daemon:
        yield "Daemon", f"running, as process {status.daemon}"
    else:
        yield "Daemon", "not running"
    if status.sync:
        yield "Sync", _sync_text(status.sync)
        for problem in status.sync.problems:
            yield "", problem
    for cause in status.hidden:
        yield "Hidden", cause
    yield "Problems", str(len(status.problems) or "none")


def _sync_text(state: SyncState) -> str:
    text = "not yet run"
    if state.last:
        text = f"last at {state.last[:19].replace('T', ' ')}"
    if state.auto:
        text += ", automatic"
    return text
