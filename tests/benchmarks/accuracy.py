"""Recall@5 and MRR@10 on public question sets, through the public `recall`."""

import gzip
import json
import random
from collections import Counter
from statistics import mean

from tests.support import Warnings, write
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings


def question_sets(data, scratch):
    """Write each set's vaults to folders, and yield its name with (folder, queries) pairs."""
    for name in ("locomo-facts-dev", "locomo-dev", "aws-docs", "xquad"):
        vaults = []
        for vault in json.loads(gzip.decompress((data / f"{name}.json.gz").read_bytes()))["vaults"]:
            folder = scratch / name / vault["name"]
            for path, text in vault["notes"].items() if not folder.exists() else ():
                write(folder, path, text)
            vaults.append((folder, vault["queries"]))
        if name == "xquad":
            yield from ((f"xquad {folder.name}", [(folder, queries)]) for folder, queries in vaults)
        else:
            yield name, vaults


def name_queries(vault):
    """Ask a real vault for 300 of its notes by name, half of them with two letters swapped."""
    generator = random.Random(1)
    files = sorted(vault.rglob("*.md"))
    uses = Counter(file.stem.lower().replace("-", " ") for file in files)
    queries = []
    for file in generator.sample(files, len(files)):
        name = file.stem.lower().replace("-", " ")
        if uses[name] == 1 and name.replace(" ", "").isalpha() and len(queries) < 300:
            word = max(name.split(), key=len)
            if len(queries) % 2 and len(word) > 4:
                name = name.replace(word, word[:2] + word[3] + word[2] + word[4:])
            queries.append({"q": name, "relevant": [file.relative_to(vault).as_posix()]})
    return queries


def new_user(home):
    """Return the settings that a home folder has after a first `init`, which fetches the default model."""
    project = home.with_name("first-project")
    project.mkdir(exist_ok=True)
    environment = {"CONTINUUM_HOME": str(home)}
    Continuum.open(project, settings=load_settings(environment), reporter=Warnings()).init()
    settings = load_settings(environment)
    assert settings.embeddings, "The model could not be downloaded."
    return settings


def measure(vaults, settings, mode):
    """Return Recall@5 and MRR@10, averaged over all the queries."""
    scores = []
    for folder, queries in vaults:
        memory = Continuum.open(vault=folder, settings=settings, reporter=Warnings())
        if mode != "keyword":
            memory.embeddings.refresh()
        scores += [score(memory.recall(query["q"], mode=mode), query["relevant"]) for query in queries]
    return _means(scores)


def scores_of(memory, queries):
    """Return the same for a project's default recall."""
    return _means([score(memory.recall(query["q"]), query["relevant"]) for query in queries])


def score(hits, relevant):
    """Return the share of the relevant paths in the top five, and one over the rank of the first in the top ten."""
    found = [hit.path for hit in hits[:10]]
    recall = len(set(relevant).intersection(found[:5])) / len(set(relevant))
    return recall, next((1 / rank for rank, path in enumerate(found, 1) if path in relevant), 0)


def _means(scores):
    return tuple(map(mean, zip(*scores, strict=True)))
