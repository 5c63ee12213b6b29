"""Recall@5 and MRR@10 on public question sets, through the public `recall`."""

import gzip
import json
import random
from collections import Counter
from statistics import mean

from tests.support import Warnings, write
from vaultkeeper import Continuum


def question_sets(data, scratch):
    """Write each set's vaults to folders, and yield its name with (folder, queries) pairs."""
    for name in ("locomo-dev", "aws-docs", "xquad"):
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


def measure(vaults, settings, prepare=None):
    """Return Recall@5 and MRR@10, averaged over all the queries."""
    recalls, reciprocals = [], []
    for folder, queries in vaults:
        memory = Continuum.open(vault=folder, settings=settings, reporter=Warnings())
        if prepare:
            prepare(memory)
        for query in queries:
            found = [hit.path for hit in memory.recall(query["q"], limit=10)]
            relevant = set(query["relevant"])
            recalls.append(len(relevant.intersection(found[:5])) / len(relevant))
            reciprocals.append(next((1 / rank for rank, path in enumerate(found, 1) if path in relevant), 0))
    return mean(recalls), mean(reciprocals)
