"""The main job, installed outside the checkout."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.install


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_remembers_recalls_and_serves(tmp_path, vault, source):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    requirement = next(tmp_path.glob("dist/*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv/bin"
    run(tools / "pip", "install", "--quiet", requirement)

    run(tools / "continuum", "init", "--vault", vault)
    run(tools / "continuum", "remember", "Staging Postgres listens on 6543")
    assert "6543" in json.loads(run(tools / "continuum", "--json", "recall", "staging port"))["data"][0]["snippet"]
    assert run(tools / "continuum", "mcp", "serve", input="") == ""
    run(tools / "python", "-c", "import numpy, onnxruntime, tokenizers")
    assert (vault / "Continuum/Home.md").exists()
    assert list(tmp_path.glob("venv/lib/*/site-packages/vaultkeeper/py.typed"))
    size = sum(file.lstat().st_size for file in (tmp_path / "venv").rglob("*"))
    print(f"The install takes {size / 1e6:.0f} MB.")
    assert size < 330_000_000
