"""Having an agent or a provider answer, as a recorded run, while watching the project's files."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from vaultkeeper.briefing.summary import BriefingOptions, brief
from vaultkeeper.environments.open_work import Start
from vaultkeeper.environments.project_files import ProjectFiles
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.orchestration.runs import launch
from vaultkeeper.orchestration.runs.launch import Launch
from vaultkeeper.orchestration.runs.output_log import OutputLog
from vaultkeeper.orchestration.runs.records import Run, under_way
from vaultkeeper.orchestration.teams.copies import at_work
from vaultkeeper.orchestration.teams.ignored_files import watched_ignored_files
from vaultkeeper.orchestration.teams.teams import Runner, provider_name, runner_of
from vaultkeeper.providers.chat import chat_model
from vaultkeeper.providers.selection import provider_named
from vaultkeeper.store.context import Context
from vaultkeeper.system import git, work_tree
from vaultkeeper.system.children import POLL_SECONDS
from vaultkeeper.vault.audience import Audience, audience_of_model
from vaultkeeper.vault.location import has_dot_name
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.stray_nuls import disguises_secret
from vaultkeeper.vault.text import decode, decode_with_nuls, is_text

_FILE_BYTES = 12_000
_INSTRUCTION = (
    "You are one role in a software team. You cannot run or change anything: answer in text. The briefing follows."
)


class Consulted(NamedTuple):
    """A finished run, and the project's files that changed during it."""

    run: Run
    changed: list[str]


def consult(
    context: Context,
    asked: Launch,
    *,
    shown: list[str],
    start: Callable[[], Start],
    files: ProjectFiles | None = None,
    schema: object = None,
) -> Consulted:
    """Give a request to an agent, or to a provider along with the `shown` files, which it could not read itself.

    `start` tells how an agent finds the workspace.
    """
    if runner_of(context.settings, asked.agent) is Runner.PROVIDER:
        files = files or ProjectFiles(context.place(), context.settings.state)
        return Consulted(_ask(launch.as_agent(context, provider_name(asked.agent)), asked, shown, files, schema), [])
    place = context.place()
    own = place.notes_folder
    before, head = work_tree.contents_of(place.checkout, own), git.head(place.checkout)

    def ignored_now() -> dict[str, object]:
        paths = (path for path in watched_ignored_files(context) if path not in before)
        return work_tree.contents_of_ignored(place.checkout, paths)

    ignored_before = ignored_now()
    with at_work(context, start()):
        run = launch.run_agent(context, asked)
    changed = work_tree.differences(before, work_tree.contents_of(place.checkout, own, before))
    changed += work_tree.differences(ignored_before, ignored_now())
    # Committing someone's unfinished work changes no file, and is no less of a liberty.
    committed = (
        path
        for path in git.committed_since(place.checkout, head)
        if not (own and (place.checkout / path).is_relative_to(own))
    )
    return Consulted(run, sorted({*changed, *committed}))


def _ask(context: Context, asked: Launch, shown: list[str], files: ProjectFiles, schema: object) -> Run:
    model = chat_model(provider_named(context.settings, context.settings.acting))
    reader = audience_of_model(on_this_machine=model.on_this_machine)
    briefing = brief(context, BriefingOptions(asked.mode, task=asked.task, tasks=False, reader=reader)).text
    instruction = redacted(f"{_INSTRUCTION}\n\n{briefing}")
    request = redacted(asked.request + _files(context, shown, files, reader))
    run = launch.new_run(context, asked)

    def answer() -> tuple[str, int]:
        try:
            reply = model.ask(instruction, request, schema=schema)
        except ModelUnavailable as error:
            return error.in_full, 1
        if reply.cut:
            return f"{reply.text}\n(The answer was cut short.)", 0
        return reply.text, 0

    with under_way(context.settings, run):
        folder = launch.store_started(context, run, f"{briefing}\n{request}")
        said, status = _unless_unwanted(answer, asked.is_unwanted) or ("", 1)
        log = OutputLog(folder, {}, lambda _: None)
        log.take(said.encode(), False)
        log.close()
        return launch.finish_run(context, run, status, log.answer, stopped=asked.is_unwanted())


def _unless_unwanted(answer: Callable[[], tuple[str, int]], is_unwanted: Callable[[], bool]) -> tuple[str, int] | None:
    """Wait for an answer only while it is wanted. A request cannot be taken back, so it is left to a thread."""
    outcome: Future[tuple[str, int]] = Future()

    def work() -> None:
        try:
            outcome.set_result(answer())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    while not is_unwanted():
        thread.join(POLL_SECONDS)
        if outcome.done():
            return outcome.result()
    return None


def _is_fit_to_show(data: bytes) -> bool:
    return is_text(data) and not (b"\0" in data and disguises_secret(decode_with_nuls(data)))


def _files(context: Context, shown: list[str], files: ProjectFiles, reader: Audience) -> str:
    root, room, blocks, left_out = context.place().checkout, _FILE_BYTES, [], []
    if not shown:
        return ""
    wanted = [path for path in work_tree.project_files(root, None) if work_tree.is_within(path, shown)]
    for path in files.names(wanted, reader).shown:
        file = root / path
        readable = file.is_file() and not file.is_symlink() and not has_dot_name(path) and file.stat().st_size <= room
        if readable and _is_fit_to_show(data := file.read_bytes()):
            room -= len(data) + len(path) + 20
            blocks.append(f"\n\n## File {path}\n````\n{decode(data)}\n````")
        else:
            left_out.append(path)
    return "".join(blocks) + (
        f"\n\nLeft out: {len(left_out):,} files, such as {', '.join(left_out[:20])}." if left_out else ""
    )
