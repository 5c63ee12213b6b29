"""Semantic search through an endpoint, which is the one thing faked here."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import RANDOM, continuum, data, envelope, eventually, paths, write
from vaultkeeper.errors import InvalidInput, ModelUnavailable
from vaultkeeper.memory import semantic
from vaultkeeper.memory.model_reads import read_with_model
from vaultkeeper.providers import http
from vaultkeeper.store.context import Extent

SYNONYMS = {"boat": "ship", "vessel": "ship"}


class Endpoint(ThreadingHTTPServer):
    """Speaks as Ollama and as OpenAI. A text's vector is the sum of a random one for each of its words."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.weights, self.texts, self.keys, self.failures = "first", [], set(), []
        self.before_answering = lambda texts: None

    def vector(self, text):
        generators = [random.Random(self.weights + SYNONYMS.get(word, word)) for word in text.lower().split()]
        return [sum(generator.gauss(0, 1) for generator in generators) for _ in range(1024)]

    def saw(self, part):
        return sum(part in text for text in self.texts)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {"models": [{"name": "m:latest", "digest": "abc"}]})

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.before_answering(texts)
        if self.server.failures:
            return self.answer(*self.server.failures.pop(0))
        self.server.texts += texts
        self.server.keys.add(self.headers["Authorization"])
        vectors = [self.server.vector(text) for text in texts]
        listed = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return self.answer(200, {"embeddings": vectors} if self.path == "/api/embed" else {"data": listed[::-1]})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(http, "_WAITS", (0, 0))
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def enabled(memory, endpoint, vault):
    write(vault, "a.md", "Unrelated opening\n" + "filler " * 84 + "\nblue ship")
    write(vault, "b.md", "green tree")
    memory.embeddings.enable("openai", model="m", url=endpoint.url)
    return memory


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_recall_is_hybrid_once_enabled_and_each_side_can_be_forced(memory, vault, home, endpoint, provider):
    write(home, "config.toml", "# mine\nuser = 'ada'\n")
    write(vault, "a.md", "blue ship")
    write(vault, "b.md", "green tree")
    assert data("embeddings", "enable", provider, "--model", "m", "--url", endpoint.url)["embedded"] == 2

    def found(*arguments):
        return [hit["path"] for hit in data("recall", *arguments)]

    assert (found("boat"), found("boat", "--keyword")) == (["a.md"], [])
    assert (found("trees"), found("trees", "--semantic")) == (["b.md"], [])
    assert (found("boat", "--path", "b.md"), found('"boat"')) == ([], [])
    continuum("embeddings", "disable")
    assert "not enabled" in continuum("recall", "boat", "--semantic").stderr
    assert (found("boat"), (home / "config.toml").read_text().strip()) == ([], "# mine\nuser = 'ada'")


def test_a_hit_by_meaning_shows_the_passage_that_is_close(enabled, vault):
    write(vault, "c.md", "# One\n" + "filler " * 60 + "\n# Two\nred vessel")
    assert [(hit.line, hit.explanation.meaning > 0.3) for hit in enabled.recall("boat", path="c.md", explain=True)] == [
        (3, True)
    ]


def test_edits_deletions_and_privacy_hold_at_once(enabled, vault):
    note = enabled.remember("red vessel")
    assert note.path in paths(enabled.recall("boat"))
    write(vault, "b.md", "ship")
    write(vault, "a.md", "---\nprivate: true\n---\nblue ship")
    note.file.unlink()
    assert paths(enabled.recall("boat")) == ["b.md"]


def test_related_notes_are_close_in_meaning(enabled, vault):
    write(vault, "c.md", "boat")
    write(vault, "d.md", "vessel")
    assert paths(enabled.related("c"))[0] == "d.md"


def test_vectors_are_cached_by_content(enabled, vault, endpoint):
    (vault / "b.md").rename(vault / "renamed.md")
    write(vault, "copy.md", "---\ntags: x\n---\ngreen tree")
    enabled.reindex()
    assert (enabled.embeddings.refresh().embedded, endpoint.saw("green tree")) == (3, 1)


def test_another_model_under_the_same_name_is_never_compared_with_the_old_vectors(enabled, endpoint):
    endpoint.weights = "second"
    assert enabled.embeddings.status().waiting == 2
    assert paths(enabled.recall("green", mode="semantic")) == ["b.md"]


def test_embedding_does_own_notes_first_and_resumes_after_an_interruption(memory, vault, endpoint):
    memory.remember("note of our own")
    for number in range(40):
        write(vault, f"n{number}.md", f"note {number}")
    memory.embeddings.enable("openai", model="m", url=endpoint.url, refresh=False)
    endpoint.before_answering = lambda _: endpoint.saw("note") > 10 and endpoint.failures.append((404, {"error": "no"}))
    with pytest.raises(ModelUnavailable):
        memory.embeddings.refresh()
    assert next(text for text in endpoint.texts if "note" in text) == "note of our own"
    endpoint.before_answering = lambda _: None
    endpoint.failures = [(503, {}), (429, {})]
    assert (memory.embeddings.refresh().waiting, endpoint.saw("note")) == (0, 41)


def test_a_read_goes_on_while_embedding_is_stuck_and_a_backlog_is_no_warning(enabled, vault, endpoint, warnings):
    for number in range(20):
        write(vault, f"n{number}.md", f"backlog {number}")
    stuck, freed = threading.Event(), threading.Event()
    endpoint.before_answering = lambda texts: len(texts) > 2 and (stuck.set(), freed.wait(60))
    refreshing = threading.Thread(target=enabled.embeddings.refresh)
    refreshing.start()
    stuck.wait(60)
    write(vault, "new.md", "falcon")
    assert paths(enabled.recall("falcon")) == ["new.md"]
    assert refreshing.is_alive()
    assert not warnings
    enabled.recall("falcon", mode="semantic")
    assert "21 notes not compared" in warnings[-1]
    freed.set()
    refreshing.join()


@pytest.mark.parametrize("failure", [(500, "oops"), (200, {"error": {"message": "busy"}}), (200, {"data": []}), None])
def test_when_the_model_is_down_recall_answers_by_keyword_and_says_so(enabled, endpoint, failure):
    endpoint.failures = [failure] * 2
    if failure is None:
        endpoint.shutdown()
        endpoint.server_close()
    answer = envelope("recall", "tree")
    assert ([hit["path"] for hit in answer["data"]], "by keyword" in answer["meta"]["warnings"][0]) == (["b.md"], True)
    assert data("embeddings", "status")["problem"]


def test_a_text_that_the_model_rejects_is_named_and_holds_up_no_other(enabled, vault, endpoint, warnings):
    write(vault, "bad.md", "poison")
    write(vault, "good.md", "red vessel")
    endpoint.before_answering = lambda texts: "poison" in texts and endpoint.failures.append((400, {"error": "no"}))
    assert (enabled.embeddings.refresh().waiting, "bad.md:1" in warnings[-1]) == (0, True)
    assert enabled.recall("boat")[0].path == "good.md"


def write_memories(vault, count):
    """Write memories by hand. The oldest, which is embedded last, is the one about a ship."""
    write(vault, "Continuum/Knowledge/fleet.md", "red vessel")
    os.utime(vault / "Continuum/Knowledge/fleet.md", (1e9, 1e9))
    for number in range(1, count):
        write(vault, f"Continuum/Knowledge/k{number}.md", f"fact{number}")


@contextmanager
def store_held(home, lock):
    with closing(sqlite3.connect(next(home.glob("cache/vectors/*.sqlite")), isolation_level=None)) as db:
        db.execute(f"BEGIN {lock}")
        yield


def ask_at_a_prompt(memory):
    read_with_model(memory._context, "boat", lambda store, semantic: None, Extent.OWN)


def test_a_read_embeds_all_own_notes_with_memories_first_and_leaves_a_backlog(enabled, vault, endpoint, warnings):
    write_memories(vault, 30)
    write(vault, "Continuum/Tasks/chore.md", "chore")
    for number in range(13):
        write(vault, f"n{number}.md", f"backlog {number}")
    assert "Continuum/Knowledge/fleet.md" in paths(enabled.recall("boat"))
    assert endpoint.saw("fact") == 29
    assert endpoint.texts.index("red vessel") < endpoint.texts.index("chore")
    assert endpoint.saw("backlog") == 0
    assert not warnings


def test_a_prompt_embeds_only_memories(enabled, vault, endpoint):
    write_memories(vault, 20)
    write(vault, "Continuum/Tasks/chore.md", "chore")
    write(vault, "mine.md", "diary")
    ask_at_a_prompt(enabled)
    assert endpoint.saw("fact") == 19
    assert endpoint.saw("chore") == 0
    assert endpoint.saw("diary") == 0


def test_a_prompt_leaves_what_it_has_no_time_for_to_the_next(enabled, vault, endpoint, monkeypatch):
    monkeypatch.setattr(semantic, "_SECONDS_AT_A_PROMPT", 0.5)
    endpoint.before_answering = lambda texts: len(texts) > 2 and time.sleep(0.5)
    write_memories(vault, 12)
    ask_at_a_prompt(enabled)
    assert endpoint.saw("red vessel") == 0
    ask_at_a_prompt(enabled)
    assert endpoint.saw("red vessel") == 1


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_memory_is_found_by_meaning_while_another_process_holds_the_store(enabled, home, lock):
    note = enabled.remember("red vessel")
    with store_held(home, lock):
        assert note.id in [hit["id"] for hit in data("recall", "boat")]


def test_what_could_not_be_saved_is_embedded_once_and_is_saved_by_a_refresh(enabled, home, endpoint):
    with store_held(home, "IMMEDIATE"):
        note = enabled.remember("red vessel")
        enabled.recall("boat")
        assert {note.path, "a.md"} == set(paths(enabled.recall("boat ship")))
    assert endpoint.saw("red vessel") == 1
    assert enabled.embeddings.status().waiting == 1
    assert enabled.embeddings.refresh().waiting == 0


def test_a_memory_is_found_by_meaning_where_no_store_can_be_made(enabled, home, warnings):
    note = enabled.remember("red vessel")
    shutil.rmtree(home / "cache")
    (home / "cache").write_text("no folder can be made here")
    assert note.path in paths(enabled.recall("boat"))
    assert not warnings


def test_a_long_lived_reader_sees_what_another_process_has_embedded(enabled, vault):
    write(vault, "c.md", "red vessel")
    for number in range(13):
        write(vault, f"n{number}.md", f"backlog {number}")
    assert "c.md" not in paths(enabled.recall("boat"))
    continuum("embeddings", "refresh")
    assert "c.md" in paths(enabled.recall("boat"))


def test_a_damaged_store_is_replaced(enabled, home):
    next(home.glob("cache/vectors/*.sqlite")).write_bytes(b"noise" * 2000)
    assert paths(enabled.recall("green", mode="semantic")) == ["b.md"]


def test_an_endpoint_elsewhere_gets_no_personal_note_and_no_secret(
    memory, vault, home, endpoint, monkeypatch, tmp_path
):
    # The mock stands in as the proxy, so the name is never looked up and nothing leaves this machine.
    for name, value in {
        "http_proxy": endpoint.url,
        "no_proxy": "",
        "MY_KEY": RANDOM,
        "OPENAI_API_KEY": "other",
    }.items():
        monkeypatch.setenv(name, value)
    mine = memory.remember("walrus", scope="personal")
    write(vault, "a.md", f"ship API_TOKEN={RANDOM[::-1]}")
    write(vault, "b.md", "---\nprivate: true\n---\nwalrus")
    write(vault, "Continuum/Knowledge/h.md", "---\nscope: Personal\n---\nwalrus")
    write(tmp_path, "Elsewhere/c.md", "walrus")
    done = continuum("embeddings", "enable", "openai", "--url", "http://models.invalid/v1", "--key-variable", "MY_KEY")
    assert "2 personal notes" in done.stdout
    for command in (["recall", "ship"], ["related", mine.id], ["recall", "ship", "--vault", tmp_path / "Elsewhere"]):
        continuum(*command)
    continuum("embeddings", "refresh", "--vault", home / "personal")
    assert (endpoint.saw("walrus"), endpoint.saw(RANDOM[::-1]), endpoint.saw("ship API_TOKEN")) == (0, 0, 1)
    assert endpoint.keys == {f"Bearer {RANDOM}"}
    endpoint.failures = [(401, {"error": f"bad key {RANDOM}"})]
    assert RANDOM not in continuum("recall", "ship").stderr + (home / "config.toml").read_text()


def test_a_model_that_does_not_work_is_not_enabled(memory, endpoint, tmp_path):
    for error, provider, options in [
        (ModelUnavailable, "ollama", {"model": "absent", "url": endpoint.url}),
        (ModelUnavailable, "local", {"model": str(tmp_path)}),
        (InvalidInput, "openai", {"url": "localhost:1"}),
        (InvalidInput, "openai", {"url": "http://[::1"}),
        (InvalidInput, "openai", {"url": endpoint.url, "key_variable": "sk-1"}),
    ]:
        with pytest.raises(error):
            memory.embeddings.enable(provider, **options)
    assert data("embeddings", "status")["enabled"] is False


def test_an_endpoint_needs_no_numpy(enabled):
    code = "import sys; sys.modules['numpy'] = None; from vaultkeeper.launcher import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "recall", "green", "--semantic"], capture_output=True, text=True)
    assert ("b.md:1" in done.stdout, done.stderr) == (True, "")


def test_the_daemon_embeds_new_notes_by_itself(enabled, vault, endpoint):
    continuum("up")
    try:
        write(vault, "c.md", "red vessel")
        eventually(lambda: endpoint.saw("red vessel"))
        assert data("recall", "boat")[0]["path"] == "c.md"
    finally:
        continuum("down")


def test_operators_rule_out_hits_by_meaning_and_are_not_embedded(enabled, endpoint, vault):
    write(vault, "c.md", "red ship")
    assert paths(enabled.recall("boat -blue"))[0] == "c.md"
    assert "a.md" not in paths(enabled.recall("boat -blue"))
    assert enabled.recall("boat tag:none") == []
    assert endpoint.saw("-blue") == 0
    assert endpoint.saw("tag:") == 0


def test_a_time_is_not_embedded_and_hides_no_hit_by_meaning(enabled, endpoint, vault):
    write(vault, "c.md", "---\ncreated: 2020-01-01\n---\nship")
    assert paths(enabled.recall("boat today"))[0] == "c.md"
    assert endpoint.saw("today") == 0
