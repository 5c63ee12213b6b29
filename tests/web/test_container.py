"""No Docker engine is needed: the Compose file is checked, and the image's commands run in a clean environment."""

import json
import re
import shutil
import subprocess
import sys

import httpx
import pytest

from tests.support import NO_MODEL, ROOT, write

pytestmark = pytest.mark.ui


def test_compose_publishes_to_loopback_only_and_unprivileged(vault):
    command = [
        ROOT / ".venv/compose/bin/docker-compose",
        "-f",
        ROOT / "docs/compose.yaml",
        "--profile",
        "ui",
        "config",
        "--format",
        "json",
    ]
    service = json.loads(subprocess.run(command, env={"NOTES": str(vault)}, capture_output=True, check=True).stdout)[
        "services"
    ]["ui"]
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"] and service["volumes"][0]["source"] == str(
        vault
    )
    assert (service["user"], service["cap_drop"], service["build"]["context"]) == ("1000:1000", ["ALL"], str(ROOT))


def test_the_images_commands_serve_a_mounted_folder(vault, tmp_path):
    steps = (ROOT / "docs/Dockerfile").read_text()
    (source := tmp_path / "source").mkdir()
    for name in " ".join(re.findall(r"(?m)^COPY (.*) /source", steps)).split():
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", source], check=True)
    write(vault, "Pond.md", "The otter lives here")
    environ = dict(pair.split("=") for pair in re.search(r"(?m)^ENV (.*)", steps)[1].split())
    environ |= {
        "HOME": str(tmp_path / "inside"),
        "NOTES": str(vault),
        "PORT": "0",
        **NO_MODEL,
        "PATH": f"{tmp_path}/venv/bin:/usr/bin:/bin",
    }
    with subprocess.Popen(
        json.loads(re.search(r"(?m)^CMD (.*)", steps)[1]), env=environ, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            base, token = next(line for line in server.stdout if "token=" in line).strip().split("/?token=")
            with httpx.Client(
                base_url=base, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
            ) as client:
                assert client.get("/api/search?q=otter").json()["data"][0]["path"] == "Pond.md"
                assert client.get("/static/pages/note.js").status_code == 200
        finally:
            server.terminate()
