"""The guard on retracted facts refuses a repeat, and nothing else."""

import pytest

from vaultkeeper import ContinuumError
from vaultkeeper.errors import Retracted
from vaultkeeper.memory.similarity import is_known

FRIDAYS = "We deploy to production on Fridays"
REPEATS = [
    (FRIDAYS, "We deploy to prod on Fridays"),
    (FRIDAYS, "On Fridays we ship to production"),
    ("The config lives in the main repo", "The configuration is kept in the main repository"),
    ("Service A calls service B", "Service A calls service B."),
    ("The staging port is 5432", "5432 is the staging port"),
    ("Postgres is our main database", "Our main database is Postgres"),
    ("Use pnpm in the frontend for installing packages", "For installing packages in the frontend, use pnpm"),
    ("Backups run nightly at 2am on the replica", "On the replica, backups run at 2am nightly"),
    ("Run ruff, mypy and pytest before each commit", "Before each commit, run pytest, mypy and ruff"),
    ("The scheduler triggers the cleanup job", "The cleanup job is triggered by the scheduler"),
    ("We deploy on staging on Fridays", "On Fridays we deploy on staging"),
    ("Lint first. Tests follow. Builds end it.", "Builds end it. Tests follow. Lint first."),
    ("Delete old branches after merging", "Remove old branches after merging"),
    ("Secrets live in the Kubernetes cluster", "Secrets are kept in the k8s cluster"),
]
REPEATS_IN_OTHER_WORDS = [
    ("Dana owns the billing service", "The billing service belongs to Dana"),
    ("The cache is cleared on restart", "Restarting wipes the cache"),
]
OTHER_ROLES = [
    ("Service A calls service B", "Service B calls service A"),
    ("A calls B", "B calls A"),
    ("The billing service calls the ledger", "The ledger calls the billing service"),
    ("Alice reports to Bob", "Bob reports to Alice"),
    ("Alice Smith is Bob's manager", "Bob is Alice Smith's manager"),
    ("All admins are owners", "All owners are admins"),
    ("Copy the data from staging to production", "Copy the data to staging from production"),
    ("We need to move from the old cluster to a new server", "We need to move from a new server to the old cluster"),
    ("Billing calls the ledger", "Billing is called by the ledger"),
]
CHANGES = [
    *OTHER_ROLES,
    ("Rollouts follow plan A", "Rollouts follow plan B"),
    ("Use tabs for indentation in all Python source files", "Use spaces for indentation in all Python source files"),
    ("Use tabs for indentation", "Indent with spaces"),
    ("Use tabs for indentation", "Use tabs for indentation only in Makefiles"),
    (FRIDAYS, "We deploy to prod on mondays"),
    (FRIDAYS, "We deploy to staging on Fridays"),
    (FRIDAYS, "We never deploy to prod on Fridays"),
    ("Retries stop after three attempts", "After 5 attempts, retrying stops"),
    ("The build is slow on Windows", "Windows builds are fast"),
    ("The cache is cleared on restart", "Restarting keeps the cache"),
    ("Use single quotes in strings", "Strings take double quotes"),
    ("Billing calls the ledger", "The ledger calls billing"),
    ("The frontend is written in Java", "The frontend is written in JavaScript"),
    ("Install packages with npm in this project", "Install packages with pnpm in this project"),
]


def refused_among(memory, pairs):
    refused = []
    for retracted, again in pairs:
        memory.forget(memory.remember(retracted).id, "Wrong")
        try:
            memory.remember(again)
        except ContinuumError as error:
            refused.append((error.code, again))
        for note in memory.list(type="knowledge"):
            note.file.unlink()
    return refused


def test_by_words_an_abbreviation_or_a_synonym_is_a_repeat(memory):
    assert refused_among(memory, REPEATS) == [("retracted", again) for _, again in REPEATS]


def test_by_words_a_change_is_not_a_repeat(memory):
    assert refused_among(memory, CHANGES) == []


@pytest.mark.parametrize(("one", "other"), OTHER_ROLES)
def test_other_roles_are_neither_known_nor_a_duplicate(memory, one, other):
    memory.remember(one)
    assert not memory._context.read(lambda store: is_known(store, store.place.project, other))
    assert not memory.remember(other).existing
    assert [each for each in memory.memory.review() if each.doubt == "duplicate"] == []


def test_a_live_note_with_other_roles_does_not_let_a_retracted_one_back(memory):
    memory.forget(memory.remember("Service A calls service B").id, "Wrong")
    memory.remember("Service B calls service A")
    with pytest.raises(Retracted):
        memory.remember("Service A calls service B")


@pytest.mark.model
def test_with_the_model_other_words_are_a_repeat_too(memory):
    memory.embeddings.enable()
    pairs = REPEATS + REPEATS_IN_OTHER_WORDS
    assert refused_among(memory, pairs) == [("retracted", again) for _, again in pairs]


@pytest.mark.model
def test_with_the_model_a_change_is_not_a_repeat(memory):
    memory.embeddings.enable()
    assert refused_among(memory, CHANGES) == []
