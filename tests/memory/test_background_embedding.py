"""Who embeds the notes that no command has asked for."""

import os
import subprocess
import threading
from contextlib import contextmanager

import pytest

from tests.memory.test_embeddings import Endpoint
from tests.support import COMMAND, eventually, write
from tests.sync.team import Machine, Team
from vaultkeeper.errors import Busy
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.memory.background_embedding import take_turn
from vaultkeeper.system.locks import locked


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def running(*arguments):
    with subprocess.Popen([COMMAND, *arguments], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.mark.parametrize("server", ["mcp serve", "ui --port 0"])
def test_a_server_embeds_the_vault_unasked(memory, vault, endpoint, server):
    memory.embeddings.enable("openai", model="m", url=endpoint.url)
    write(vault, "a.md", "red vessel")
    with running(*server.split()):
        eventually(lambda: endpoint.saw("red vessel"))


def test_one_process_embeds_at_a_time(memory, home, endpoint):
    memory.embeddings.enable("openai", model="m", url=endpoint.url)
    settings = load_settings(os.environ)
    with locked(home / "state/embedding.lock", patience=1), pytest.raises(Busy):
        take_turn(settings, Cache(settings), [])
    assert take_turn(settings, Cache(settings), [])


@pytest.mark.parametrize(("model", "times"), [("m", 1), ("m-cloud", 0)])
def test_clone_and_sync_embed_what_arrived_unless_the_model_is_elsewhere(tmp_path, endpoint, model, times):
    team = Team(tmp_path)
    ada = team.add("ada")
    ada.memory.remember("red vessel")
    ada.sync()
    bob = Machine(tmp_path, "bob")
    bob.memory.embeddings.enable("openai", model=model, url=endpoint.url)
    bob.memory.env.bind(bob.memory.env.clone(str(team.remote)).name)
    assert endpoint.saw("red vessel") == times
    ada.memory.remember("green tree")
    ada.sync()
    bob.sync()
    assert endpoint.saw("green tree") == times
