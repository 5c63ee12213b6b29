"""Saying when an answer is weak. The tests of ranking with the real model are in tests/providers/test_meaning.py."""

from tests.support import write

WEAK = "Even the best match is weak: the answer may not be among the notes."


def test_a_hit_that_shares_one_word_of_many_is_weak_and_the_answer_says_so(memory, warnings):
    memory.remember("The staging server listens on port 6543")
    hits = memory.recall("which ferry leaves the port at dawn in winter?")
    assert [hit.weak for hit in hits] == [True]
    assert WEAK in warnings


def test_one_good_hit_is_enough_for_no_warning(memory, warnings):
    memory.remember("The staging server listens on port 6543")
    memory.remember("The winter ferry leaves the port at dawn")
    hits = memory.recall("which ferry leaves the port at dawn in winter?")
    assert [hit.weak for hit in hits] == [False, True]
    assert WEAK not in warnings


def test_a_note_asked_for_by_its_id_or_a_phrase_is_not_weak(memory):
    note = memory.remember("The staging server listens on port 6543")
    assert not memory.recall(f"what about {note.id} and the winter ferry?")[0].weak
    assert not memory.recall('"port 6543" winter ferry dawn harbour fog')[0].weak


def test_a_memory_that_is_only_a_title_never_shows_its_cues(memory, vault):
    write(vault, "Continuum/Knowledge/Tuesdays only.md", "---\ncues:\n  - deploy\ncategory: decision\n---\n")
    [hit] = memory.recall("deploy")
    assert hit.snippet == "category: decision"
