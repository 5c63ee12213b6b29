from vaultkeeper.index.words import words


def test_a_version_with_a_dot_after_the_v_gives_no_empty_word():
    assert list(words("v.1.2.5")) == ["v.1.2.5", "1.2.5", "1", "2", "5"]


def test_a_memory_that_names_such_a_version_is_saved_and_recalled(memory):
    note = memory.remember("The importer needs v.1.2.5 of the parser.")
    assert [hit.id for hit in memory.recall("v.1.2.5")] == [note.id]


def test_a_terminal_s_colour_codes_are_no_part_of_a_word():
    assert list(words("\x1b[1;31merror\x1b[0m: pump")) == ["error", "pump"]
