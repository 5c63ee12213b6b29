import os
from datetime import UTC, datetime

import pytest

from tests.support import paths, write
from vaultkeeper.system.local_time import in_local_zone, local_time, timestamp_of


@pytest.mark.parametrize("day", ["0002-03-01", "1600-02-29", "1969-12-31", "1970-01-01", "2026-07-01", "9998-12-31"])
def test_a_time_of_any_year_converts_both_ways(day):
    when = datetime.fromisoformat(f"{day}T00:00:01")
    moment = timestamp_of(when)
    assert local_time(moment).replace(tzinfo=None) == when
    assert local_time(moment).timestamp() == moment
    assert in_local_zone(when.replace(tzinfo=UTC, microsecond=7)) == when.replace(tzinfo=UTC, microsecond=7)


def test_notes_of_1970_and_before_are_found_by_date_and_stop_no_briefing(memory, vault):
    write(vault, "Continuum/Knowledge/Moon.md", "---\ncreated: 1969-07-20\n---\nThe pump landed")
    write(vault, "Continuum/Knowledge/Epoch.md", "---\ncreated: 1970-01-01\n---\nThe pump began")
    os.utime(write(vault, "Continuum/Knowledge/Unpacked.md", "The pump came in an archive"), (0, 0))
    assert len(memory.recall("pump", after="1960")) == 3
    assert paths(memory.recall("pump", before="1969-12-01")) == ["Continuum/Knowledge/Moon.md"]
    assert paths(memory.recall("pump", as_of="1969-08-01"))[0] == "Continuum/Knowledge/Moon.md"
    assert "1969-07-20" in memory.summary().text
    memory.set_properties("Unpacked", {"zone": 3})
    assert len(memory.history("Unpacked")) == 1
