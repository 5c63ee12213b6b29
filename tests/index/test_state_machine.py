"""After any mix of commands and hand edits, the index equals one built afresh from the files."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from whoosh import index

from tests.support import NO_MODEL, Warnings, write
from vaultkeeper import Continuum
from vaultkeeper.errors import BrokenHeader, NoteChanged, NotFound
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index import sidecar, state
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.vault import file_stamps

WORDS = [
    "pump",
    "pumps",
    "kiln",
    "水泵",
    "KILN-208",
    "#a/b",
    "[[a|kiln]]",
    "[b](b.md)",
    "![[kiln.png]]",
    "\n# Head\n",
    "der die Häuser",
]
HEADERS = ["", "---\ntags: x\n---\n", "---\nprivate: true\n---\n", "---\nid: K-aaaaaaaa\n---\n", "---\na: [\n---\n"]
FOLDERS = ["", "x/", "x/y/", "Continuum/Knowledge/", "Continuum/Tasks/", ".trash/"]
NAMES = ["a.md", "b.md", "2026-03-09.md", "a.sync-conflict-20300101-010101-AAAAAAA.md"]

texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
places = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(NAMES))
choices = st.integers(0, 50)


def contents(memory):
    """The sidecar's rows and the postings by path, and the answers that they give."""
    cache = memory.status().vaults[0].index
    db = sidecar.connect(cache / sidecar.FILE)
    path_of = dict(db.execute("SELECT doc, path FROM notes"))
    found = {
        table: sorted(((path_of[row[0]], *row[1:]) for row in db.execute(f"SELECT * FROM {table}")), key=repr)
        for table in sidecar.NOTE_TABLES
    }
    found["files"] = db.execute("SELECT path, hash, skipped, problem, line FROM files ORDER BY path").fetchall()
    pending = db.execute("SELECT field, term, doc FROM pending").fetchall()
    db.close()
    with index.open_dir(cache / sidecar.WHOOSH_FOLDER).reader() as reader:
        postings = [
            (field, term.decode(), doc)
            for field, term in reader.all_terms()
            for doc, _ in reader.postings(field, term).items_as("weight")
        ]
        assert all(path_of.get(doc) in (None, stored["path"]) for doc, stored in reader.iter_docs())
    postings += pending
    found["postings"] = sorted((field, term, path_of[doc]) for field, term, doc in postings if doc in path_of)
    found["answers"] = [memory.recall(query, limit=50) for query in ("pump kiln", "水泵 Haus", "pumpp", '"KILN-208"')]
    found["list"] = memory.list()
    return found


class Vault(RuleBasedStateMachine):
    cache = Cache

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.vault = self.root / "vault"
        self.vault.mkdir()
        self.tick = file_stamps._TICK_NS
        self.share = state._NOTES_FOR_ONE_UNWRITTEN
        state._NOTES_FOR_ONE_UNWRITTEN = 0.3  # so that changes wait for a segment in a vault as small as this
        self.indexes = self.cache(load_settings({**NO_MODEL, "CONTINUUM_HOME": str(self.root / "home")}))
        self.memory = self.open("home", self.indexes)
        self.memory.init(vault=self.vault)

    def open(self, home, cache=None):
        loaded = load_settings({**NO_MODEL, "CONTINUUM_HOME": str(self.root / home)})
        return Continuum.open(self.root, settings=loaded, reporter=Warnings(), cache=cache)

    def teardown(self):
        file_stamps._TICK_NS = self.tick
        state._NOTES_FOR_ONE_UNWRITTEN = self.share
        shutil.rmtree(self.root)

    def files(self):
        return sorted(
            (file for file in self.vault.rglob("*.md") if file.name not in ("Environment.md", "link.md")),
            key=self.order,
        )

    def order(self, file):
        return file.name.partition(" (")[0], len(file.parts), file.stat().st_size

    def pick(self, choice):
        return self.files()[choice % len(self.files())]

    @rule(text=texts)
    def remember(self, text):
        self.memory.remember(text)

    @rule(path=places, header=st.sampled_from(HEADERS), text=texts)
    def save_by_hand(self, path, header, text):
        write(self.vault, path, header + text)

    @precondition(files)
    @rule(choice=choices)
    def edit_keeping_size_and_mtime(self, choice):
        file = self.pick(choice)
        before = file.stat()
        file.write_bytes(file.read_bytes().replace(b"pump", b"kiln"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    @precondition(files)
    @rule(choice=choices, path=places)
    def move(self, choice, path):
        (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
        self.pick(choice).replace(self.vault / path)

    @precondition(files)
    @rule(choice=choices, delete=st.booleans())
    def touch_or_delete(self, choice, delete):
        self.pick(choice).unlink() if delete else self.pick(choice).touch()

    @rule()
    def rename_folder(self):
        with suppress(OSError):
            (self.vault / "x").rename(self.vault / "z")

    @precondition(files)
    @rule(choice=choices, change=st.sampled_from([{"status": "retracted"}, {"private": True}, {"tags": ["n"]}, None]))
    def set_or_restore(self, choice, change):
        with suppress(NotFound, BrokenHeader, NoteChanged):
            name = str(self.pick(choice))
            self.memory.set_properties(name, change) if change else self.memory.restore(name)

    @rule(folder=st.sampled_from(["", "x/"]), pattern=st.sampled_from(["", "x/", "a.md", "*.png"]))
    def exclude(self, folder, pattern):
        write(self.vault, f"{folder}.continuumignore", pattern)

    @rule(folder=st.sampled_from(FOLDERS))
    def attach(self, folder):
        write(self.vault, f"{folder}kiln.png", "a picture")

    @rule(settled=st.booleans())
    def let_time_pass(self, settled):
        file_stamps._TICK_NS = -1 if settled else self.tick

    @rule()
    def reindex(self):
        self.memory.reindex()

    @rule()
    def ask_from_elsewhere(self):
        self.open("home").status()

    @rule(leads_to=st.sampled_from(["outside", "outside/a.md", None]))
    def link(self, leads_to):
        write(self.root, "outside/a.md", f"pump {leads_to}")
        (self.vault / "link.md").unlink(missing_ok=True)
        if leads_to:
            (self.vault / "link.md").symlink_to(self.root / leads_to)

    @invariant()
    def equals_a_fresh_rebuild(self):
        # Read first: noticing a hand edit records its time in the state, which both sides must have.
        kept_up = contents(self.memory)
        shutil.rmtree(self.root / "fresh", ignore_errors=True)
        shutil.copytree(self.root / "home/state", self.root / "fresh/state")
        assert kept_up == contents(self.open("fresh"))


class WatchedVault(Vault):
    cache = WatchedCache

    def teardown(self):
        for vault in self.indexes.vaults():
            self.indexes.forget(vault)
        super().teardown()


TestByScanning, TestByEvents = Vault.TestCase, WatchedVault.TestCase
TestByScanning.settings = TestByEvents.settings = settings(
    max_examples=int(os.environ.get("INDEX_EXAMPLES", 7)), stateful_step_count=25, phases=[Phase.generate]
)
