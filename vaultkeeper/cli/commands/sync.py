"""`continuum sync`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vaultkeeper.cli.asking import agrees, may_ask
from vaultkeeper.cli.console import Console
from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.reporting import counted

if TYPE_CHECKING:
    from vaultkeeper.sync.resolution import Conflict
    from vaultkeeper.sync.rounds import SyncReport
    from vaultkeeper.sync.setup import SyncSetup

_MOST_LISTED = 20
_PERSONAL = "personal"


def _note_personal(context: click.Context, _: click.Parameter, value: bool) -> bool:
    context.meta[_PERSONAL] = value or context.meta.get(_PERSONAL, False)  # it may stand before the subcommand
    return bool(context.meta[_PERSONAL])


_personal = click.option(
    "--personal", is_flag=True, callback=_note_personal, help="Your personal notes, which have their own remote."
)


@click.group("sync", invoke_without_command=True, short_help="Share the environment through a git remote.")
@click.option("--dry-run", is_flag=True, help="Only list everything that would come and go.")
@click.option("--withdraw", is_flag=True, help="Remove shared notes that have become private from the remote.")
@click.option(
    "--allow-deletions", is_flag=True, help="Go on although most notes have gone, or the remote was rewritten."
)
@click.option("--restore", is_flag=True, help="First bring back every note that has gone since the last sync.")
@_personal
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """Commit, fetch, merge and push the environment's notes.

    \b
    Example:
      continuum sync init git@example.com:team/memory.git
      continuum sync
    """
    if context.invoked_subcommand:
        _refuse_own_options(context, options)
        return
    console: Console = context.obj
    sync = console.open().sync
    try:
        report = sync.run(**options)
    except NeedsConfirmation as error:
        if not (may_ask(console) and agrees(console, f"{error.message} Accept the loss?")):
            raise
        report = sync.run(**options | {"allow_deletions": True})
    console.result(report, lambda: _lines(console, report, in_full=options["dry_run"]))
    if report.planned:
        return
    if _agrees_to_withdraw(console, report):
        options |= {"withdraw": True, "restore": False}
        report = sync.run(**options)
        console.result(report, lambda: _lines(console, report))
    if options["withdraw"]:
        console.hint("What was pushed before is still in the remote's git history.")


def _refuse_own_options(context: click.Context, options: dict[str, Any]) -> None:
    """Fail if an option of plain `sync` stands before a subcommand."""
    for name, value in options.items():
        if value and name != _PERSONAL:
            context.fail(f"--{name.replace('_', '-')} does not go with `sync {context.invoked_subcommand}`.")


def _agrees_to_withdraw(console: Console, report: "SyncReport") -> bool:
    private = [held.path for held in report.held if held.why == "private"]
    if not private or not may_ask(console):
        return False
    return agrees(console, f"Withdraw {', '.join(private)} from the remote?")


@command.command("init")
@click.argument("url", required=False)
@click.option("--yes", is_flag=True, help="Share the notes of several projects without asking.")
@_personal
@click.pass_obj
def init(console: Console, url: str | None, yes: bool, personal: bool) -> None:
    """Make the environment folder a git repository with the remote URL. Nothing is sent yet.

    It names the projects that will be shared, and asks first if there are several.
    Inside a repository of your own, it installs just the merge driver and a hook.

    \b
    Example:
      continuum sync init git@example.com:team/memory.git
    """
    sync = console.open().sync
    try:
        done = sync.init(url, personal=personal, yes=yes)
    except NeedsConfirmation as error:
        if not (may_ask(console) and agrees(console, f"{error.message} Share them all?")):
            raise
        done = sync.init(url, personal=personal, yes=True)
    console.result(done, lambda: map(console.line, _setup_lines(done, personal=personal)))


@command.command("status")
@_personal
@click.pass_obj
def status(console: Console, personal: bool) -> None:
    """Say what would come and go, what is held back, and which conflicts are open.

    \b
    Example:
      continuum sync status
    """
    report = console.open().sync.status(personal=personal)
    facts = [
        f"Remote     {report.remote or 'none'}",
        f"Last sync  {(report.last or 'never')[:19].replace('T', ' ')}",
        f"Automatic  {f'every {report.auto} s, while the daemon runs' if report.auto else 'off'}",
    ]
    console.result(report, lambda: [*map(console.line, facts), *_lines(console, report)])


@command.command("auto")
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@click.option("--every", type=int, default=60, metavar="SECONDS", help="How often to look for news. Default: 60.")
@_personal
@click.pass_obj
def auto(console: Console, state: str, every: int, personal: bool) -> None:
    """Have the daemon sync after each change, and now and then.

    \b
    Example:
      continuum sync auto on
    """
    done = console.open().sync.auto(state == "on", every=every, personal=personal)
    console.result(done, lambda: [f"Automatic sync is {state}."])


@command.command("resolve")
@click.argument("conflict", required=False)
@click.option(
    "--keep", type=click.Choice(["current", "other"]), help="The note as it stands, or the version that lost."
)
@_personal
@click.pass_obj
def resolve(console: Console, conflict: str | None, keep: str | None, personal: bool) -> None:
    """Settle CONFLICT, named by its id or its note. With neither, list the open ones.

    \b
    Example:
      continuum sync resolve X-4hq2 --keep other
    """
    sync = console.open().sync
    if not conflict and not keep:
        found = sync.conflicts(personal=personal)
        console.result(found, lambda: list(_conflict_lines(console, found)) or ["No conflict is open."])
    elif not conflict or not keep:
        raise click.UsageError(
            "Name the conflict, and give --keep current or --keep other.", click.get_current_context()
        )
    else:
        settled = sync.resolve(conflict, keep, personal=personal)
        console.result(
            settled,
            lambda: [f"Settled {settled.id} for the {keep} version. Sync or push to tell the others."],
        )


@command.command("merge-file", hidden=True)
@click.argument("files", nargs=4, type=Path, metavar="BASE OURS THEIRS PATH")
@click.pass_obj
def merge_file(console: Console, files: tuple[Path, Path, Path, Path]) -> None:
    """Git's merge driver, which `sync init` installs.

    \b
    Example:
      continuum sync merge-file %O %A %B %P
    """
    if conflict := console.open().sync.merge_file(*files):
        console.warn(
            f"Both sides changed the same part of {files[3]}. The other version is in {conflict}; commit it too."
        )


@command.command("after-pull", hidden=True)
@click.pass_obj
def after_pull(console: Console) -> None:
    """Git's hook after a pull: renamed files stay excluded, and a teammate of your name is noticed.

    \b
    Example:
      continuum sync after-pull
    """
    console.open().sync.after_pull()


def _setup_lines(done: "SyncSetup", *, personal: bool) -> Iterator[str]:
    again = "continuum sync"
    if personal:
        again += " --personal"
    if done.driver_only:
        yield (
            f"The notes lie in your own repository, {done.repository}, so committing, pulling and pushing stay yours. "
            "The merge driver is installed there: `git pull` now merges notes. Run this once in each clone."
        )
    elif done.remote:
        yield f"{done.folder} syncs with {done.remote}. `{again} --dry-run` shows what `{again}` will send."
    else:
        yield f"{done.folder} is a repository with no remote, so `{again}` only commits."
    if done.projects:
        yield f"Whoever can read that remote will see the notes of: {', '.join(done.projects)}."


def _lines(console: Console, report: "SyncReport", *, in_full: bool = False) -> Iterator[str]:
    for verb, transfers in zip(_verbs(report), (report.received, report.sent), strict=True):
        if transfers:
            yield console.line(f"{verb}: {counted(len(transfers), 'file')}", "bold")
            lines = [f"  {each.change:9}{each.path}" for each in transfers]
            yield from map(console.line, _listing(lines, in_full=in_full))
    if not report.received and not report.sent:
        yield "Nothing to send or receive." if report.remote else "Nothing to commit."
    if unlinked := [held.path for held in report.held if held.why == "unlinked"]:
        yield "Not shared until a shared note links to them:"
        yield from map(console.line, _listing([f"  {path}" for path in unlinked], in_full=in_full))
    if outside := [held.path for held in report.held if held.why == "outside"]:
        yield console.line(f"Not sent, though shared notes use them. To share them, move them into {report.folder}:")
        yield from map(console.line, _listing([f"  {path}" for path in outside], in_full=in_full))
    if report.planned and report.new_conflicts:
        yield f"That will make {counted(report.new_conflicts, 'conflict')}."
    yield from _conflict_lines(console, report.conflicts)


def _verbs(report: "SyncReport") -> tuple[str, str]:
    """Return the headings for what comes and what goes."""
    if report.remote and report.planned:
        return "To receive", "To send"
    if report.remote:
        return "Received", "Sent"
    if report.planned:
        return "", "To commit"
    return "", "Committed"


def _listing(lines: list[str], *, in_full: bool) -> list[str]:
    """Return the lines, or unless `in_full` the first few and a count of the rest."""
    if in_full or len(lines) <= _MOST_LISTED:
        return lines
    return [*lines[:_MOST_LISTED], f"  and {len(lines) - _MOST_LISTED:,} more"]


def _conflict_lines(console: Console, conflicts: "list[Conflict]") -> Iterator[str]:
    for each in conflicts:
        yield f"{console.line(each.id, 'cyan')}  {console.line(each.title, 'yellow')}: {console.line(each.cause)}"
    if conflicts:
        yield "Read one with `continuum show ID`; settle it with `continuum sync resolve ID --keep current|other`."
