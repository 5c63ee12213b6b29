"""What is left of a text without its `%% comments %%`."""

import pytest

from vaultkeeper.vault.comments import without_comments


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Port 6543 %% ask Bob %% on staging", "Port 6543 on staging"),
        ("Port 6543 %% ask Bob %%\nNext", "Port 6543\nNext"),
        ("%% ask Bob %% Port 6543", "Port 6543"),
        ("One\n%%\nask\n\nBob\n%%\nTwo", "One\nTwo"),
        ("One%%a%% two%%b%%", "One two"),
        ("One %% a `tick %% and `two`", "One and `two`"),
        ("One %% never closed\n\nTwo", "One"),
        ("One\n%%\n```\ncode\n```\n%%\nTwo", "One\nTwo"),
        ("%% all of it %%", ""),
    ],
)
def test_a_comment_is_left_out(text, left):
    assert without_comments(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "Write `%%` for a percent sign, and ``%%time ` %%`` in a notebook",
        "Run\n```python\n%%time\nwork()\n```\nfirst",
        "Run\n\n    %%time\n\nfirst",
        r"Escaped \%% stays",
        "50% of 10%",
    ],
)
def test_code_and_escaped_marks_are_no_comment(text):
    assert without_comments(text) == text
