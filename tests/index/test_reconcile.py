import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from whoosh import index, qparser

from tests.platforms import needs_modes, needs_signals
from tests.support import continuum, data, envelope, paths, python, tree, write
from vaultkeeper import Continuum
from vaultkeeper.errors import VaultOffline
from vaultkeeper.index import sidecar
from vaultkeeper.vault import file_stamps


@pytest.fixture(params=["just saved", "long settled"])
def age(request, monkeypatch):
    """A young file is checked by its content and an old one by its stamp; both must notice an edit."""
    if request.param == "long settled":
        monkeypatch.setattr(file_stamps, "_TICK_NS", -1)


def test_an_edit_that_keeps_size_and_mtime_is_in_the_next_answer(folder, vault, age):
    file = write(vault, "pond.md", "the walrus")
    assert paths(folder.recall("walrus")) == ["pond.md"]
    before = file.stat()
    file.write_text("the falcon")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (paths(folder.recall("falcon")), folder.recall("walrus")) == (["pond.md"], [])


def test_saves_renames_moves_and_deletions_are_in_the_next_answer(folder, vault, age):
    write(vault, "keep.md", "other")
    write(vault, "a/pond.md", "the walrus")
    assert paths(folder.recall("walrus")) == ["a/pond.md"]
    write(vault, "a/pond.tmp", "the falcon").replace(vault / "a/pond.md")
    assert paths(folder.recall("falcon")) == ["a/pond.md"]
    (vault / "a").rename(vault / "b")
    (vault / "b/pond.md").rename(vault / "b/lake.md")
    assert paths(folder.recall("falcon")) == ["b/lake.md"]
    shutil.rmtree(vault / "b")
    assert folder.recall("falcon") == []


def test_reading_writes_nothing_in_the_vault(memory, vault):
    write(vault, "Continuum/Tasks/Pump.md", "Fix the [[pump]]")
    before = tree(vault)
    for command in (["recall", "pump"], ["list"], ["show", "Pump"], ["links", "Pump"], ["status"], ["reindex"]):
        continuum(*command)
        continuum(*command, "--vault", vault)
    assert tree(vault) == before


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "truncated": lambda file: os.truncate(file, file.stat().st_size // 2),
    "noise": lambda file: file.write_bytes(random.Random(1).randbytes(file.stat().st_size)),
    "noise after its start": lambda file: file.write_bytes(
        file.read_bytes()[:4096] + random.Random(1).randbytes(max(0, file.stat().st_size - 4096))
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_any_damaged_cache_file_rebuilds_itself(folder, vault, damage):
    for number in range(20):
        write(vault, f"{number}.md", f"pump number{number} [[{number + 1}]]")
    expected = folder.recall("pump")
    cache = folder.status().vaults[0].index
    for position in range(sum(file.is_file() for file in cache.rglob("*"))):
        files = sorted((file for file in cache.rglob("*") if file.is_file()), key=lambda file: file.name[-8:])
        DAMAGE[damage](files[position])
        assert folder.recall("pump") == expected
        assert folder.status().vaults[0].cached


@pytest.mark.parametrize("part", ["sidecar.sqlite", "whoosh"])
def test_one_half_of_the_cache_from_an_earlier_time_is_noticed(folder, vault, tmp_path, part):
    write(vault, "a.md", "walrus")
    cache = folder.status().vaults[0].index
    shutil.copytree(cache, tmp_path / "old")
    write(vault, "a.md", "falcon")
    folder.status()
    (cache / part).rename(tmp_path / "new")
    (tmp_path / "old" / part).rename(cache / part)
    assert (paths(folder.recall("falcon")), folder.recall("walrus")) == (["a.md"], [])


def test_a_cache_of_another_version_is_rebuilt(folder, vault):
    write(vault, "a.md", "walrus")
    with closing(sqlite3.connect(folder.status().vaults[0].index / "sidecar.sqlite")) as db:
        db.executescript("UPDATE notes SET title = 'outdated'; PRAGMA user_version = 0")
    assert folder.recall("walrus")[0].title == "a"


def test_stock_whoosh_opens_and_searches_the_index_through_updates_and_deletions(folder, vault):
    generator, texts = random.Random(1), {}
    vocabulary = ["kiln", "pumps", "valve", "café", "glaze", "pond"]
    for _ in range(60):
        path = f"n{generator.randrange(25)}.md"
        texts[path] = generator.choices(vocabulary, k=generator.randrange(1, 9))
        write(vault, path, " ".join(texts[path]))
        if generator.random() < 0.2 and len(texts) > 1:
            (vault / texts.popitem()[0]).unlink()
        stock = index.open_dir(folder.status().vaults[0].index / "whoosh")
        word = generator.choice(vocabulary)
        with stock.searcher() as searcher:
            assert searcher.doc_count() == len(texts)
            found = searcher.search(qparser.QueryParser("text", stock.schema).parse(word.title()), limit=30)
            counts = {hit["path"] for hit in found}
        assert counts == {path for path in texts if word in texts[path]} == set(paths(folder.recall(word, limit=30)))
        assert len(stock._segments()) <= 6


@needs_modes
@pytest.mark.parametrize("indexed_before", [True, False])
def test_answers_are_current_where_the_cache_cannot_be_written(memory, vault, home, indexed_before):
    write(vault, "old.md", "pump walrus")
    write(vault, "kept.md", "pump")
    if indexed_before:
        memory.status()
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    before = tree(home)
    write(vault, "old.md", "falcon")
    write(vault, "new.md", "pump")
    assert sorted(hit["path"] for hit in data("recall", "pump")) == ["kept.md", "new.md"]
    assert data("show", "old")["body"] == "falcon"
    for command in (["remember", "Something"], ["reindex"]):
        error = envelope(*command, status=1)["error"]
        assert (error["code"], "Allow writing" in error["remedy"]) == ("cannot_write", True)
    assert tree(home) == before


@needs_signals
def test_a_suspended_indexer_does_not_stop_an_answer(folder, vault):
    write(vault, "a.md", "walrus")
    folder.status()
    write(vault, "b.md", "walrus")
    code = """
import os, signal, sys
from vaultkeeper import Continuum, Reporter
class Freeze(Reporter):
    def progress(self, *_): os.kill(os.getpid(), signal.SIGSTOP)
Continuum.open(vault=sys.argv[1], reporter=Freeze()).status()
"""
    with python(code, vault) as indexer:
        try:
            assert os.WSTOPSIG(os.waitpid(indexer.pid, os.WUNTRACED)[1]) == signal.SIGSTOP
            assert paths(folder.recall("walrus")) == ["a.md", "b.md"]
        finally:
            indexer.kill()


def test_an_unmounted_vault_is_offline_and_its_index_is_kept(memory, vault, home, tmp_path):
    note = memory.remember("The pump timeout is 40s")
    memory.status()
    vault.rename(tmp_path / "away")
    vault.mkdir()
    before = tree(home / "cache")
    for call in (lambda: memory.recall("pump"), lambda: memory.remember("New"), lambda: memory.init(vault=vault)):
        with pytest.raises(VaultOffline, match=re.escape(f"{vault} is offline")):
            call()
    assert "offline" in continuum("recall", "pump", "--vault", vault).stderr
    assert (tree(home / "cache"), list(vault.iterdir())) == (before, [])
    vault.rmdir()
    (tmp_path / "away").rename(vault)
    assert paths(memory.recall("pump")) == [note.path]


def test_conflict_copies_and_markers_are_marked_and_nothing_is_hidden(memory, vault):
    note = memory.remember("The pump timeout is 40s")
    copy = note.file.with_suffix(".sync-conflict-20300101-010101-AAAAAAA.md")
    copy.write_text(note.file.read_text().replace("40s\n", "walrus\n"))
    write(vault, "merged.md", "<<<<<<< HEAD\nwalrus\n=======\nfalcon\n>>>>>>> theirs\n")
    assert [(record.path, record.conflict) for record in memory.list(type="knowledge")] == [(note.path, True)]
    assert memory.show(note.id).path == note.path
    assert {(hit.file.name, hit.conflict) for hit in memory.recall("walrus")} == {
        (copy.name, True),
        ("merged.md", True),
    }
    assert [problem.file for problem in memory.status().problems] == [copy, vault / "merged.md"]


def test_a_hand_made_copy_with_the_same_id_stays_visible_and_is_reported(memory):
    note = memory.remember("The pump timeout is 40s")
    shutil.copy(note.file, note.file.with_name("Copy.md"))
    assert len(memory.recall("pump")) == 2
    assert [note.id in problem.message for problem in memory.status().problems] == [True, True]


def test_sixteen_processes_remembering_at_once_lose_nothing(project):
    code = """
import sys
from vaultkeeper import Continuum
memory = Continuum.open()
sys.stdin.read()
print(memory.remember("Everyone says this").id)
for n in range(4):
    note = memory.remember(f"Pump p{sys.argv[1]}n{n}", title="Pond log")
    assert memory.recall(f"p{sys.argv[1]}n{n}")[0].id == note.id
    if sys.argv[1] == "0": memory.reindex()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [python(code, number, **pipes) for number in range(16)]
    for process in processes:
        process.stdin.close()
    assert len({process.stdout.read() for process in processes}) == 1
    assert [process.wait() for process in processes] == [0] * 16
    memory = Continuum.open(project)
    assert len(memory.recall("pump", limit=100)) == 64
    assert (memory.status().environment.name, memory.status().notes) == ("billing", 65)


def test_changes_that_are_not_saved_neither_show_to_other_readers_nor_keep_them_out(memory):
    memory.remember("The pump is blue")
    file = memory.status().vaults[0].index / sidecar.FILE
    with closing(sidecar.connect(file)) as first, closing(sidecar.connect(file)) as second:
        first.execute("BEGIN")
        assert sidecar.begin_unsaved_changes(first)
        first.executemany("INSERT INTO words VALUES (?, '')", ((f"{number:0200}",) for number in range(30_000)))
        second.execute("BEGIN")
        assert second.execute("SELECT count(*) FROM words WHERE word = ''").fetchone() == (0,)
        assert not sidecar.begin_unsaved_changes(second)
