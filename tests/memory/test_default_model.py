"""What `init` and `connect` do about the model. The hub is a server of our own, which has no real model."""

import hashlib
import os
import socket
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT, Warnings, continuum, data, envelope, write
from vaultkeeper import Continuum
from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.providers import download
from vaultkeeper.providers.model_files import model_folder


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        self.send_response(200)
        self.send_header("Content-Length", "5000")
        self.end_headers()
        self.wfile.write(b"x" * 5000)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(home, monkeypatch):
    monkeypatch.delenv("CONTINUUM_NO_MODEL")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def port(monkeypatch):
    """The hub's address, where nothing listens."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{taken.getsockname()[1]}")
        yield taken


@pytest.fixture
def opened(warnings):
    return Continuum.open(reporter=warnings)


def model_check(memory):
    return next(check for check in memory.doctor().checks if check.subject == "model")


def test_offline_everything_works_by_keyword_and_only_an_empty_answer_says_so(port):
    assert "cannot be reached" in continuum("init").stderr
    continuum("remember", "Releases go out on Tuesdays")
    assert envelope("recall", "releases")["meta"]["warnings"] == []
    assert envelope("recall", "deploy", "--keyword")["meta"]["warnings"] == []
    assert "continuum embeddings enable" in envelope("recall", "deploy")["meta"]["warnings"][0]


def test_a_hub_that_never_answers_is_given_up_on(opened, warnings, port, monkeypatch):
    port.listen()
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.1")
    opened.init()
    assert "Timeout" in warnings[-1]


def test_the_pinned_revision_is_asked_for_with_no_token(opened, warnings, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "mine")
    opened.init()
    revision = "751bff37182d3f1213fa05d7196b954e230abad9"
    assert hub.asked == [(f"/Xenova/all-MiniLM-L6-v2/resolve/{revision}/tokenizer.json", None)]
    assert warnings[0].startswith("Downloading Xenova/all-MiniLM-L6-v2 (24 MB")


def test_other_bytes_are_not_kept_and_connect_tries_again(opened, warnings, hub, home):
    opened.init()
    assert "did not send the tokenizer.json that was expected" in warnings[-1]
    assert not (home / "models").exists()
    assert not model_check(opened).ok
    opened.connect("claude")
    assert len(hub.asked) == 2


def test_only_a_file_that_is_missing_or_damaged_is_downloaded(hub, tmp_path, monkeypatch):
    checksums = dict.fromkeys(["whole", "damaged", "missing"], hashlib.sha256(b"x" * 5000).hexdigest())
    monkeypatch.setitem(download.PINNED, "our/model", download.Release("abc", 1, checksums))
    write(tmp_path, "model/whole", "x" * 5000)
    write(tmp_path, "model/damaged", "x")
    for _ in range(2):
        download.download("our/model", tmp_path / "model", Warnings())
    assert [path for path, _ in hub.asked] == ["/our/model/resolve/abc/damaged", "/our/model/resolve/abc/missing"]


def test_the_variable_for_working_offline_is_obeyed(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelUnavailable, match="HF_HUB_OFFLINE"):
        download.download("our/model", tmp_path, Warnings())
    assert hub.asked == []


@pytest.mark.parametrize("refusal", ["init --no-model", "connect claude --no-model", "embeddings disable"])
def test_a_refusal_is_for_good_and_ends_the_reminders(opened, warnings, hub, home, refusal):
    data(*refusal.split())
    opened.init()
    opened.connect("claude")
    opened.recall("deploy")
    assert hub.asked == []
    assert warnings == []
    assert not (home / "config.toml").exists()


def test_the_variable_declines_only_while_it_is_set(hub, monkeypatch):
    monkeypatch.setenv("CONTINUUM_NO_MODEL", "1")
    Continuum.open().init()
    assert hub.asked == []
    assert model_check(Continuum.open()).ok
    monkeypatch.delenv("CONTINUUM_NO_MODEL")
    assert not model_check(Continuum.open()).ok


def test_a_provider_chosen_earlier_stands_even_if_by_another_process(opened, hub, home):
    config = write(home, "config.toml", "[embeddings]\nprovider = 'local'\nmodel = 'my/model'\n")
    before = config.read_text()
    opened.init()
    opened.init(model=False)
    assert hub.asked == []
    assert config.read_text() == before


def test_nothing_else_downloads(opened, hub, home):
    opened.remember("Releases go out on Tuesdays")
    opened.connect("claude", dry_run=True)
    opened.init(model=None)
    write(home, "config.toml", "[embeddings]\nprovider = 'local'\n")
    enabled = Continuum.open(reporter=Warnings())
    enabled.recall("deploy")
    enabled.summary()
    assert not model_check(enabled).ok
    assert hub.asked == []
    enabled.init()
    assert len(hub.asked) == 1


def test_without_the_runtime_nothing_is_downloaded_and_the_reason_is_given(opened, warnings, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    opened.init()
    opened.recall("deploy")
    assert hub.asked == []
    assert ["onnxruntime" in warning for warning in warnings] == [True, True]
    assert "onnxruntime" in model_check(opened).message


def test_a_model_lies_outside_the_cache_unless_the_last_release_put_it_there(home):
    assert model_folder("a/b", home / "cache") == home / "models/a--b"
    write(home, "cache/models/a--b/tokenizer.json", "")
    write(home, "cache/models/a--b/onnx/model.onnx", "")
    assert model_folder("a/b", home / "cache") == home / "cache/models/a--b"


@pytest.mark.parametrize(
    ("system", "machine", "kernel", "python", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP Debian", "3.11", True),
        ("linux", "aarch64", "#1 SMP Debian", "3.14", True),
        ("linux", "x86_64", "#1 SMP Debian", "3.15", False),
        ("linux", "armv7l", "#1 SMP Debian", "3.11", False),
        ("linux", "x86_64", "#1-Alpine SMP", "3.12", False),
        ("win32", "AMD64", "10.0.26100", "3.14", True),
        ("win32", "ARM64", "10.0.26100", "3.11", True),
        ("win32", "x86", "10.0.19045", "3.13", False),
        ("darwin", "arm64", "Darwin Kernel Version 25.1.0: Mon", "3.14", True),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0: Mon", "3.13", True),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0: Mon", "3.14", False),
        ("darwin", "x86_64", "Darwin Kernel Version 24.1.0: Mon", "3.13", True),
        ("darwin", "x86_64", "Darwin Kernel Version 24.1.0: Mon", "3.14", False),
        ("darwin", "x86_64", "Darwin Kernel Version 21.6.0: Mon", "3.11", False),
        ("freebsd14", "amd64", "FreeBSD 14.1", "3.11", False),
    ],
)
def test_the_runtime_is_required_only_where_it_has_a_wheel(system, machine, kernel, python, has_wheel):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["metadata"]["hooks"]["custom"][
        "runtime"
    ]
    markers = {each.name: each.marker for each in map(Requirement, listed)}
    there = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel, "python_version": python}
    assert markers["onnxruntime"].evaluate(there) == has_wheel
    assert markers["tokenizers"].evaluate(there) == has_wheel


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has more than one C library")
@pytest.mark.parametrize(("newest_glibc", "has_wheel"), [(99, True), (17, False), (0, False)])
def test_a_build_for_an_old_glibc_or_none_does_not_require_the_runtime(tmp_path, newest_glibc, has_wheel):
    answer = f"def manylinux_compatible(major, minor, arch):\n    return minor <= {newest_glibc}\n"
    write(tmp_path, "_manylinux.py", answer)  # which installers ask, by PEP 600
    command = [sys.executable, "-m", "hatchling", "metadata", "dependencies"]
    listed = subprocess.check_output(command, cwd=ROOT, env={**os.environ, "PYTHONPATH": str(tmp_path)}, text=True)
    assert "whoosh" in listed
    assert ("onnxruntime" in listed) == has_wheel
