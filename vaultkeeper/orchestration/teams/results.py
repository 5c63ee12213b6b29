"""What a workflow's steps said and changed. That is kept on the machine that ran them, and in no note."""

from dataclasses import replace
from functools import cache, partial

from vaultkeeper.environments.project_files import audience_of_caller
from vaultkeeper.orchestration.runs.records import Run, as_shown, last_words, project_runs
from vaultkeeper.orchestration.teams.attempts import Attempts, attempts_file
from vaultkeeper.orchestration.teams.teams import Runner, runner_of
from vaultkeeper.orchestration.teams.workflows import Step, Workflow, list_workflows, workflow_named
from vaultkeeper.reporting import some_of
from vaultkeeper.store.context import Context
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import redacted


def with_results(context: Context, workflow: Workflow) -> Workflow:
    """Add what each step's latest run on this machine answered, and what its reviewer did."""
    return _with_results(context, [workflow])[0]


def in_full(context: Context, reference: str) -> Workflow:
    """Return a workflow with its results, and with the files that its steps changed on this machine."""
    workflow = with_results(context, workflow_named(context, reference))
    return replace(workflow, steps=[_with_changes(context, workflow, step) for step in workflow.steps])


def _with_changes(context: Context, workflow: Workflow, step: Step) -> Step:
    file = attempts_file(context.settings, workflow.id, step.task)
    if not file.exists() or not belongs(workflow.project, context.place().project):
        return step
    attempts = Attempts(file, context)
    names = attempts.names(attempts.changed, audience_of_caller(context.settings))
    return replace(step, changed=names.shown, hidden_changes=len(names.hidden))


def list_with_results(context: Context) -> list[Workflow]:
    """Return this project's workflows with their results, newest first."""
    return _with_results(context, list_workflows(context))


def latest_difference(context: Context, reference: str) -> str:
    """Return how the files that the latest step changed differ from before it, or "" if none ran on this machine."""
    workflow = workflow_named(context, reference)
    for step in reversed(workflow.steps):
        file = attempts_file(context.settings, workflow.id, step.task)
        if file.exists():
            attempts = Attempts(file, context)
            names = attempts.names(attempts.changed, Audience.OWN_AGENTS)
            if names.hidden and not context.settings.sees_as_agent:
                context.reporter.warn(redacted(f"Hidden from agents, and so not shown: {some_of(names.hidden)}."))
            return redacted(attempts.difference(names))
    return ""


def _with_results(context: Context, workflows: list[Workflow]) -> list[Workflow]:
    tasks = {step.task for workflow in workflows for step in workflow.steps}
    ours = [run for run in project_runs(context) if run.kind == "step" and (run.task or run.reviewed) in tasks]
    runs = as_shown(context, ours)
    runner = cache(partial(runner_of, context.settings))

    def filled(step: Step) -> Step:
        step = replace(step, missing=runner(step.who) is Runner.MISSING)
        return _with_runs(context, step, runs)

    return [replace(workflow, steps=list(map(filled, workflow.steps))) for workflow in workflows]


def _with_runs(context: Context, step: Step, newest_first: list[Run]) -> Step:
    run = next((each for each in newest_first if each.task == step.task), None)
    if not run:
        return step
    step = replace(step, run=run.id, result=run.answer)
    if run.state == "failed":
        step = replace(step, failure=last_words(context, run))
    review = next((each for each in newest_first if each.reviewed == step.task), None)
    if not review or review.started < run.started:  # that one was of an earlier attempt
        return step
    if review.state == "failed":
        return replace(step, review_run=review.id, review=last_words(context, review))
    return replace(step, review_run=review.id, review=review.answer)
