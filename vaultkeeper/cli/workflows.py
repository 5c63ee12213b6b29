"""How workflows and lanes are printed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.reporting import counted, some_of
from vaultkeeper.vault.text import clipped

if TYPE_CHECKING:
    from vaultkeeper.orchestration.lanes.lanes import Lane
    from vaultkeeper.orchestration.teams.workflows import Workflow

allow_option = click.option(
    "--allow-file", "allow", multiple=True, metavar="PATH...", help="The files or folders that steps may change."
)
execute_option = click.option("--execute", is_flag=True, help="Also run it, which spends the agents' tokens.")


class AllowingFiles(click.Command):
    """Takes every word that follows --allow-file for a path, unless its arguments would then be missing."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Repeat the option before each further path."""
        spelt = []
        for at, word in enumerate(args):
            if _follows_allowed_path(args[: at + 1]):
                spelt.append("--allow-file")
            spelt.append(word)
        given = self.make_parser(ctx).parse_args(list(spelt))[0]
        needed = (each.name or "" for each in self.params if isinstance(each, click.Argument) and each.required)
        return super().parse_args(ctx, spelt if all(isinstance(given.get(name), str) for name in needed) else args)


def _follows_allowed_path(words: list[str]) -> bool:
    """Tell whether the last word is a second or later path after --allow-file."""
    at = max((at for at, word in enumerate(words) if word.startswith("-")), default=0)
    option, equals, _ = words[at].partition("=")
    return option == "--allow-file" and "--" not in words and len(words) - at > (1 if equals else 2)


def workflow_line(console: Console, workflow: "Workflow") -> str:
    """Return a workflow on one line."""
    done = sum(step.status == "completed" for step in workflow.steps)
    start = console.line(f"{workflow.id}  {workflow.status or 'planned':9}", "cyan")
    return (
        f"{start}  {console.line(workflow.title, 'bold')}  "
        f"{console.line(f'{workflow.mode} · {done} of {len(workflow.steps)} steps', 'dim')}"
    )


def print_workflow(console: Console, workflow: "Workflow") -> None:
    """Print a workflow with its steps and timeline, and say how to go on."""

    def lines() -> Iterator[str]:
        yield workflow_line(console, workflow)
        for step in workflow.steps:
            line = f"  {step.task}  {step.status:11}  {step.title}  @{step.who or 'nobody'}"
            if step.edits:
                line += " (edits)"
            yield console.line(line)
            if step.failure:
                yield console.line(f"    Failed: {clipped(step.failure, 600)}", "red")
            elif step.result:
                yield console.line(f"    {clipped(step.result, 600)}", "dim")
            if step.changed:
                yield console.line(f"    Changed: {some_of(step.changed)}", "dim")
            if step.hidden_changes:
                yield console.line(f"    Changed: {counted(step.hidden_changes, 'private or excluded file')}", "dim")
            if step.review:
                yield console.line(f"    Review: {clipped(step.review, 600)}")
        yield from (console.line(line, "dim") for line in workflow.timeline)
        if workflow.packet and workflow.status == "planned":
            yield from ("", *console.quoted(workflow.packet))

    console.result(workflow, lines)
    if workflow.status in ("planned", "waiting", "stopped") and workflow.mode != "lanes":
        console.hint(_how_to_resume(workflow))


def _how_to_resume(workflow: "Workflow") -> str:
    if workflow.status == "planned":
        purpose = "Nothing has run. To run it"
    elif workflow.status == "waiting":
        purpose = f"`continuum workflow diff {workflow.id}` shows the change. To approve and go on"
    else:
        purpose = "To go on"
    command = f"continuum workflow resume {workflow.id}"
    if not workflow.paths and any(step.edits for step in workflow.steps):
        command += " --allow-file PATH"
    return f"{purpose}: {command}"


def lane_lines(console: Console, lane: "Lane") -> Iterator[str]:
    """Yield a lane, where it is, and its gates."""
    if lane.merged:
        state = f"merged as {lane.merged[:8]}"
    elif lane.unmet:
        state = "not ready"
    else:
        state = "ready to merge"
    marks = " · ".join(filter(None, [lane.agent and f"@{lane.agent}", ", ".join(lane.paths), state]))
    yield f"{console.line(lane.id, 'cyan')}  {console.line(lane.title, 'bold')}  {console.line(marks, 'dim')}"
    if lane.worktree:
        yield console.line(f"  {lane.worktree}")
    yield from (console.line(f"  {gate.name}: {gate.why}", "yellow") for gate in lane.unmet)
