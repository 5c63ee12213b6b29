"""The short cuts in finding a long note's best passage change no answer."""

import random

import pytest

from tests.support import write
from vaultkeeper.search import passages

WORDS = ["pond"] * 12 + ["clay", "carp", "carps", "heron", "the", "of", "reed", "pond-clay", "Ｃarp", "he\xadron", "🐟"]


@pytest.mark.parametrize("seed", range(8))
def test_trying_the_rarer_words_first_finds_the_same_passage(folder, vault, monkeypatch, seed):
    generator = random.Random(seed)
    lines = ["pond " + "water " * generator.randrange(20) for _ in range(400)]
    for _ in range(6):
        lines[generator.randrange(400)] = " ".join(generator.choices(WORDS, k=8))
    write(vault, "Long.md", "\n".join(lines))
    write(vault, "Other.md", "A pond.")

    def answers():
        questions = ("pond carp", "heron clay pond", '"pond clay" reed', "pond water")
        return [[(hit.line, hit.score) for hit in folder.recall(question)] for question in questions]

    with_short_cuts = answers()
    monkeypatch.setattr(passages, "_MANY_MATCHES", len(lines))
    assert answers() == with_short_cuts


@pytest.mark.parametrize("typed", ["Ｈｅｒｏｎ", "he\xadron", "HERON 🐟"])
def test_a_word_is_found_in_a_line_that_spells_it_beyond_ascii(folder, vault, typed):
    write(vault, "Pond.md", f"The pond.\n\n# Birds\n\nA {typed} came.\n")
    assert [hit.line for hit in folder.recall("heron")] == [5]
