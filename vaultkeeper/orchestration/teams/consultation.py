"""Having an agent or a provider answer, as a recorded run, while watching the project's files."""

from typing import NamedTuple

from vaultkeeper.briefing.summary import BriefingOptions, brief
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.orchestration.runs import launch, records
from vaultkeeper.orchestration.runs.launch import Launch
from vaultkeeper.orchestration.runs.output_log import OutputLog
from vaultkeeper.orchestration.runs.records import Run
from vaultkeeper.orchestration.teams.teams import Runner, provider_name, runner_of
from vaultkeeper.providers.chat import chat_model
from vaultkeeper.providers.selection import provider_named
from vaultkeeper.store.context import Context
from vaultkeeper.system import git, work_tree
from vaultkeeper.vault.audience import Audience, audience_of_file, audience_of_model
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
    context: Context, who: str, packet: str, *, task: str | None, edit: bool, shown: list[str], schema: object = None
) -> Consulted:
    """Give a packet to an agent, or to a provider along with the `shown` files, which it could not read itself."""
    if runner_of(context.settings, who) is Runner.PROVIDER:
        return Consulted(_ask(launch.as_agent(context, provider_name(who)), packet, task, shown, schema), [])
    place = context.place()
    own = place.notes_folder
    before, head = work_tree.contents_of(place.checkout, own), git.head(place.checkout)
    run = launch.run_agent(context, Launch(who, "step", packet, "compact", task=task, edit=edit))
    changed = work_tree.differences(before, work_tree.contents_of(place.checkout, own, before))
    # Committing someone's unfinished work changes no file, and is no less of a liberty.
    committed = (
        path
        for path in git.committed_since(place.checkout, head)
        if not (own and (place.checkout / path).is_relative_to(own))
    )
    return Consulted(run, sorted({*changed, *committed}))


def _ask(context: Context, packet: str, task: str | None, shown: list[str], schema: object) -> Run:
    model = chat_model(provider_named(context.settings, context.settings.acting))
    reader = audience_of_model(on_this_machine=model.on_this_machine)
    briefing = brief(context, BriefingOptions("compact", task=task, tasks=False, reader=reader)).text
    run = records.save(context.settings, launch.new_run(context, "step", "", task))
    log = OutputLog(records.folder_of(context.settings, run.id), {}, lambda _: None)
    try:
        reply = model.ask(
            redacted(f"{_INSTRUCTION}\n\n{briefing}"), redacted(packet + _files(context, shown, reader)), schema=schema
        )
        said, status = reply.text + "\n(The answer was cut short.)" * reply.cut, 0
    except ModelUnavailable as error:
        said, status = error.in_full, 1
    log.take(said.encode(), False)
    log.close()
    return launch.finish_run(context, run, status, log.answer)


def _is_fit_to_show(data: bytes) -> bool:
    return is_text(data) and not (b"\0" in data and disguises_secret(decode_with_nuls(data)))


def _files(context: Context, shown: list[str], reader: Audience) -> str:
    root, room, blocks, left_out = context.place().checkout, _FILE_BYTES, [], []
    for path in (
        (path for path in work_tree.project_files(root, None) if work_tree.is_within(path, shown)) if shown else ()
    ):
        file = root / path
        if audience_of_file(file, context.settings.state) < reader:  # the vault may lie in the project
            continue
        readable = file.is_file() and not file.is_symlink() and "/." not in f"/{path}" and file.stat().st_size <= room
        if readable and _is_fit_to_show(data := file.read_bytes()):
            room -= len(data) + len(path) + 20
            blocks.append(f"\n\n## File {path}\n````\n{decode(data)}\n````")
        else:
            left_out.append(path)
    return "".join(blocks) + (
        f"\n\nLeft out: {len(left_out):,} files, such as {', '.join(left_out[:20])}." if left_out else ""
    )
