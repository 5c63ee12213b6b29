import pytest

from tests.sync.team import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def ada(team):
    return team.add("ada")


@pytest.fixture
def bob(team, ada):
    return team.add("bob")
