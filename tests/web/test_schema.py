import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import git

pytestmark = pytest.mark.ui


def test_schemathesis_finds_no_server_error(memory, project, client):
    git(project, "init")
    memory.remember("Staging listens on 6543")
    memory.tasks.create("Cap it")
    memory.checklist.add("Feed")
    memory.teams.init("fast_bugfix", agent="nobody")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{client.base_url}/api/openapi.json",
        "--seed",
        "1",
    ]
    command += [
        "--header",
        f"Authorization: Bearer {client.token}",
        "--checks",
        "not_a_server_error,response_schema_conformance",
    ]
    command += ["--max-examples", "15", "--phases", "coverage,fuzzing", "--generation-database", "none", "--no-color"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
