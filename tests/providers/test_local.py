"""The real small model."""

import shutil

import pytest

from tests.support import continuum, data, envelope, paths, write

pytestmark = pytest.mark.model
FACTS = ["We use pnpm, never npm", "Staging Postgres listens on 6543", "Ada prefers short answers"]


def test_a_memory_is_found_by_meaning_from_a_name_and_from_a_folder(memory, home, tmp_path):
    continuum("embeddings", "enable")
    notes = [memory.remember(fact) for fact in FACTS]
    assert data("recall", "package manager")[0]["id"] == notes[0].id
    assert data("recall", "package manager", "--keyword") == []
    assert data("recall", notes[2].id)[0]["id"] == notes[2].id

    shutil.move(next(home.glob("models/*")), tmp_path / "model")
    answer = envelope("recall", "staging")
    assert (answer["data"][0]["id"], "by keyword" in answer["meta"]["warnings"][0]) == (notes[1].id, True)
    assert data("embeddings", "enable", "--model", "../model", "--later")["embedded"] == 3
    assert data("recall", "which database port?")[0]["id"] == notes[1].id


def test_an_english_model_does_not_reorder_answers_in_other_languages(memory, vault):
    texts = ["Насос шумит по ночам", "Насос заменят в пятницу", "Печь для обжига сломалась", "В пятницу будет дождь"]
    for number, text in enumerate(texts):
        write(vault, f"{number}.md", text)
    by_keyword = paths(memory.recall("когда заменят насос"))
    memory.embeddings.enable()
    assert paths(memory.recall("когда заменят насос")) == by_keyword
    assert memory.recall("database") == memory.recall("кошка") == memory.recall("K-zzzzzzzz") == []


def test_related_finds_a_note_that_shares_no_word(memory):
    notes = [memory.remember(fact) for fact in ["The puppy barks at night", "Our dog is noisy after dark", *FACTS]]
    memory.embeddings.enable()
    assert memory.related(notes[0].id)[0].id == notes[1].id
