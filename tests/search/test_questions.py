"""Times and Obsidian's operators in a question."""

import os
import random

import pytest

from tests.support import continuum, data, paths, write

AS_OF = "2026-05-13"


def dated(vault, name, day, text, header=""):
    write(vault, f"{name}.md", f"---\ncreated: {day}\n{header}---\n{text}")


def titles(hits):
    return [hit.title for hit in hits]


@pytest.fixture
def diary(vault, folder):
    dated(vault, "Queue", "2026-05-05", "We drop the retry queue", "category: decision\n")
    dated(vault, "Database", "2026-05-07", "Postgres it is", "category: decision\n")
    dated(vault, "Pump", "2026-05-08", "The pump is loud again")
    dated(vault, "Old pump", "2026-03-02", "We decided to oil the pump, as the pump was loud last week")
    dated(vault, "Later", "2026-05-12", "Tabs, not spaces", "category: decision\n")
    dated(vault, "Movies", "2023-09-12", "Last seen, by week")
    return folder


def test_last_weeks_decisions_come_first_and_the_answer_gives_the_dates(diary, warnings):
    assert titles(diary.recall("What did we decide last week?", as_of=AS_OF)) == ["Database", "Queue", "Pump"]
    assert warnings == ['Read "last week" as 2026-05-04 to 2026-05-10.']


def test_notes_from_then_come_before_others_on_the_topic(diary, warnings):
    assert titles(diary.recall("was the pump loud last week?", as_of=AS_OF)) == ["Pump", "Old pump"]
    assert warnings[0].endswith("The hits dated then: 1.")


def test_words_that_match_nothing_leave_the_notes_of_that_time(diary):
    assert titles(diary.recall("what did we accomplish last week?", as_of=AS_OF)) == ["Pump", "Database", "Queue"]


def test_a_stray_word_from_another_time_comes_after_the_notes_of_that_time(diary):
    hits = diary.recall("what had the crew seen or accomplished last week?", as_of=AS_OF)
    assert titles(hits) == ["Pump", "Database", "Queue", "Movies"]


def test_a_date_alone_does_not_crowd_out_the_topic(diary):
    assert titles(diary.recall("movies in May 2026", limit=1)) == ["Movies"]


def test_a_time_with_no_notes_gives_none_and_says_so(diary, warnings):
    assert diary.recall("what did we do today?", as_of=AS_OF) == []
    assert warnings == ['Read "today" as 2026-05-13. Found nothing dated then.']


def test_dates_given_as_options_take_the_place_of_the_time(diary, warnings):
    assert titles(diary.recall("what did we decide last week?", after="2026-05-11")) == ["Later"]
    assert warnings == ['The dates that were given take the place of "last week".']


def test_a_memory_just_saved_is_from_today_and_a_retracted_one_is_not_listed(memory):
    kept = memory.remember("The pump is loud")
    memory.forget(memory.remember("Kilns are cold").id, "They are not")
    assert paths(memory.recall("what happened today?")) == [kept.path]
    assert paths(memory.recall(type="knowledge")) == [kept.path]


@pytest.mark.parametrize(
    ("name", "text", "query"),
    [
        ("Answer", "Backups run on Mondays", "what happens on Mondays"),
        ("Answer", "Releases in March are frozen", "releases in March are frozen"),
        ("Answer", "Releases in March are frozen", "why were releases frozen in March?"),
        ("Answer", "Write today's date as ISO", "today's date format"),
        ("Answer", "No merges in the last week of the sprint", "last week of the sprint"),
        ("Answer", "He said: see you yesterday", '"see you yesterday"'),
        ("Answer", "In May 2023 Maria ran a marathon", "What did Maria do in May 2023?"),
        ("Answer", "We moved house in January", "what happened in January?"),
        ("Today", "Water the plants", "today"),
    ],
)
def test_a_time_never_hides_an_answer_of_another_date(folder, vault, name, text, query):
    dated(vault, name, "2023-06-20", text)
    for number in range(12):
        for day in ("2026-03-10", "2026-05-06", AS_OF):
            dated(vault, f"{day} {number}", day, "The date of the releases, and other matters")
    assert titles(folder.recall(query, as_of=AS_OF))[0] == name


@pytest.fixture
def kitchen(vault, folder):
    write(vault, "Work/Blight.md", "---\nstatus: draft\nby: Ada Byron\nrating: 7\n---\n#garden/beds tomato blight")
    write(vault, "Home/Dinner.md", "---\nstatus: done\nrating: 17\n---\ntomato soups, price tag and garden path")
    write(vault, "Home/Day out/Lunch.md", "#food tomato salad, a tag price\n-soup spoons")
    return folder


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tomato -soup", "Blight"),
        ("tomato -blight -salad", "Dinner"),
        ("tomato -(blight OR salad)", "Dinner"),
        ('tomato -"price tag"', "Blight Lunch"),
        ("-blight", "Dinner Lunch"),
        ("tag:#garden tomato", "Blight"),
        ("what is in tag:Garden/beds?", "Blight"),
        ("tag:gard tomato", ""),
        ("tomato -tag:garden", "Dinner Lunch"),
        ("tomato (tag:garden OR tag:food)", "Blight Lunch"),
        ("tag:(garden OR food)", "Blight Lunch"),
        ("path:work tomato", "Blight"),
        ('path:"day out"', "Lunch"),
        ("tomato -path:Home", "Blight"),
        ("file:inner", "Dinner"),
        ("file:Home", ""),
        ("[status]", "Blight Dinner"),
        ("tomato -[status]", "Lunch"),
        ("[Status:Done] tomato", "Dinner"),
        ("[status:draft OR done]", "Blight Dinner"),
        ("[status:null]", "Lunch"),
        ("[by:ada]", "Blight"),
        ('[by:"ada"]', ""),
        ("[rating:7]", "Blight"),
        ("[rating:>8]", "Dinner"),
        ("[ERROR] blight", "Blight"),
        ("blight OR salad", "Blight Lunch"),
        ('"tomato blight" OR "tomato salad"', "Blight Lunch"),
        ('content:"price tag"', "Dinner"),
        ("line:(blight beds)", "Blight"),
    ],
)
def test_operators_keep_and_rule_out_notes(kitchen, query, expected):
    assert sorted(titles(kitchen.recall(query))) == expected.split()


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("tomato tag:food -blight", "Kept to notes with tag:food, and without blight."),
        ("line:(tomato salad)", "line: was read as words anywhere in a note, in any letter case."),
        (r"tomato path:/\d+/", r"Regular expressions are not supported, so path:/\d+/ was left out."),
        ("tomato [stauts:draft]", "No note has the property stauts, so [stauts:draft] was read as words."),
    ],
)
def test_the_answer_says_how_operators_were_read(kitchen, warnings, query, said):
    kitchen.recall(query)
    assert [warning for warning in warnings if "match is weak" not in warning] == [said]


@pytest.mark.parametrize(
    "text",
    [
        *("pytest -x", "rm -rf", "-rf", "git commit -m", "--force", "find . -name", "gcc -Wall -O2", "-5"),
        *("file:///tmp/x", "file:../lib", "path: src", "arr[0:5]", "image tag:latest", "pyproject [status]", "line:42"),
    ],
)
def test_what_only_looks_like_an_operator_finds_the_note_that_says_it(kitchen, vault, warnings, text):
    write(vault, "Answer.md", f"Always write `{text}` there")
    assert titles(kitchen.recall(text))[0] == "Answer"
    assert warnings == []


def test_the_command_line_takes_operators_and_flags_as_separate_arguments(kitchen, vault):
    write(vault, "Flags.md", "Run pytest -x, and never git push --force")

    def found(*arguments):
        return [hit["title"] for hit in data("recall", *arguments, "--vault", vault)]

    assert found("pytest", "-x") == ["Flags"]
    assert found("push", "--force") == ["Flags"]
    assert found("tomato", "-soup", "-hash") == ["Blight"]
    assert found("tomato", "path:Day out") == ["Lunch"]
    assert found("--tag", "food") == ["Lunch"]
    assert "--limit" in continuum("recall", "tomato", "--limt", "3", status=2).stderr


def test_filters_alone_list_the_newest(folder, vault):
    for age, name in enumerate("bac"):
        os.utime(write(vault, f"{name}.md", "#kiln"), (0, 1_700_000_000 - age))
    assert titles(folder.recall(tags=["kiln"], limit=2)) == ["b", "a"]
    assert titles(folder.recall("tag:kiln")) == ["b", "a", "c"]


def test_signs_beside_a_filter_are_searched_for(kitchen, vault):
    write(vault, "Home/Arrow.md", "a => b")
    assert titles(kitchen.recall("=> path:Home")) == ["Arrow"]
    assert titles(kitchen.recall("=>", path="Home")) == ["Arrow"]


def test_no_mixture_of_operators_and_times_is_an_error(kitchen):
    parts = [*"-\"“`()[]:/#\\*%'<>,?\0\ud800水١", "tag:", "path:", "file:", "line:", "[status:", "[tags:", "[type]"]
    parts += [" ", " ", " -", " OR ", "tomato", "null", " last week", " since ", " in ", " May ", " on Monday", "31"]
    parts += ["0000", "9999", "2024", "-13", " 999 years ago", " between ", " and ", " today's ", " 0 days ago"]
    generator = random.Random(1)
    for _ in range(400):
        query = "".join(generator.choices(parts, k=generator.randrange(1, 9)))
        assert set(titles(kitchen.recall(query))) <= {"Blight", "Dinner", "Lunch"}


@pytest.mark.parametrize("question", ["can we ship today", "Is it OK to ship this week?", "should I ship today?"])
def test_a_question_about_what_may_be_done_now_finds_the_rule_of_any_age(diary, vault, question, warnings):
    dated(vault, "Rule", "2025-06-01", "We ship on Tuesdays only")
    dated(vault, "Plant", AS_OF, "The plant needs water")
    assert titles(diary.recall(question, as_of=AS_OF))[0] == "Rule"
    assert not any("Read " in warning for warning in warnings)


def test_a_list_of_the_day_also_has_the_best_older_note_on_its_verb(diary, vault):
    dated(vault, "Rule", "2025-06-01", "We ship on Tuesdays only")
    dated(vault, "Plant", AS_OF, "The plant needs water")
    assert titles(diary.recall("what do we ship today?", as_of=AS_OF)) == ["Plant", "Rule"]
