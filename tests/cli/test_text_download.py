"""Downloading a text model from a mock hub on this machine."""

import os
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from huggingface_hub import try_to_load_from_cache
from small_bert import write_bert

COMMIT = "ab" * 20
WEIGHTS = "model.safetensors"


class Handler(BaseHTTPRequestHandler):
    """Like the real hub, it redirects to another server for the weights."""

    def do_GET(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["Authorization"]))
        file = hub.folder / self.path.rsplit("/", 1)[1]
        if hub.status != 200 or not file.exists():
            return self.reply(404 if hub.status == 200 else hub.status, {"Content-Length": 0})
        body = file.read_bytes()
        if file.name == WEIGHTS and hub.store:
            link = {"Location": f"{hub.store.address}/{WEIGHTS}", "X-Linked-Size": len(body)}
            return self.reply(302, {"Content-Length": 0, **link})
        self.reply(200, {} if hub.fault == "cut with no length" else {"Content-Length": len(body)})
        if self.command == "GET" and hub.fault == "stall":
            hub.closing.wait(30)
        elif self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if hub.fault else body)

    def do_HEAD(self):
        self.do_GET()

    def reply(self, status, headers):
        self.send_response(status)
        commit = {"X-Repo-Commit": self.server.commit} if self.server.commit else {}
        for name, value in (commit | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    status, fault, commit = 200, None, COMMIT

    def __init__(self, folder, store=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.store, self.requests, self.closing = folder, store, [], threading.Event()
        self.address = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_", "SSL_CERT")) or name.upper().endswith(
            ("_CA_BUNDLE", "_PROXY")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    return monkeypatch


@pytest.fixture
def hub(environment, tmp_path):
    folder = write_bert(tmp_path / "bert")
    with Hub(folder) as store, Hub(folder, store) as front:
        environment.setenv("HF_ENDPOINT", front.address + "/")
        yield front


@pytest.fixture
def embed(ledgerwood):
    table = pd.DataFrame({"about": ["coal", "wind"], "n": 1})
    return lambda model="acme/bert", status=0: ledgerwood(
        "embed", table, "--text", "about", "--text-model", model, status=status
    )


def test_a_model_is_downloaded_once_into_the_shared_cache(hub, embed, environment, tmp_path):
    first = embed()
    assert first.summary["text_model"] == f"acme/bert@{COMMIT}"
    assert [path.split("/")[4] for path, _ in hub.requests] == ["main"] + [COMMIT] * (len(hub.requests) - 1)
    assert try_to_load_from_cache("acme/bert", WEIGHTS, cache_dir=tmp_path / "home/hub")
    hub.requests.clear()
    pd.testing.assert_frame_equal(embed().csv("embeddings.csv"), first.csv("embeddings.csv"))
    environment.setenv("HF_HUB_OFFLINE", "1")
    embed(f"acme/bert@{COMMIT}")
    assert hub.requests == []


@pytest.mark.parametrize("fault", ["cut", "cut with no length", "stall"])
def test_a_cut_download_is_never_used(hub, embed, environment, tmp_path, fault):
    environment.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "2")
    hub.store.fault = fault
    assert f"its {WEIGHTS} could not be downloaded" in embed(status=2).stderr
    assert [*(tmp_path / "home").rglob(WEIGHTS), *(tmp_path / "home").rglob("*.incomplete")] == []
    hub.store.fault = None
    environment.delenv("HF_HUB_DOWNLOAD_TIMEOUT")
    embed()


def test_offline_it_says_what_to_do(hub, embed, environment):
    environment.setenv("HF_HUB_OFFLINE", "true")
    assert "HF_HUB_OFFLINE is set" in embed(status=2).stderr
    assert hub.requests == []
    environment.delenv("HF_HUB_OFFLINE")
    environment.setenv("TRANSFORMERS_OFFLINE", "1")
    assert "TRANSFORMERS_OFFLINE is set" in embed(status=2).stderr
    environment.delenv("TRANSFORMERS_OFFLINE")
    with socket.socket() as deaf:  # bound, so that nothing else has its port, but not listening
        deaf.bind(("127.0.0.1", 0))
        environment.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "give their folder as --text-model" in embed(status=2).stderr


@pytest.mark.parametrize(
    ("status", "commit", "message"),
    [
        (401, COMMIT, "HF_TOKEN"),
        (404, COMMIT, "Check the name"),
        (503, COMMIT, "status 503"),
        (200, "..", "not a Hugging"),
    ],
)
def test_a_refusal_is_explained_and_not_remembered(hub, embed, status, commit, message):
    hub.status, hub.commit = status, commit
    assert message in embed(status=2).stderr
    hub.status, hub.commit = 200, COMMIT
    embed()


def test_a_proxys_404_is_not_remembered_for_a_pinned_commit(hub, embed):
    hub.status, hub.commit = 404, None
    embed(f"acme/bert@{COMMIT}", status=2)
    hub.status, hub.commit = 200, COMMIT
    embed(f"acme/bert@{COMMIT}")


def test_the_token_goes_to_the_hub_alone(hub, embed, environment, tmp_path):
    def token_sent(model):
        hub.requests.clear()
        embed(model)
        (token,) = {token for _, token in hub.requests}
        return token

    assert token_sent("acme/a") is None
    (tmp_path / "home/token").write_text("saved\n")
    assert token_sent("acme/b") == "Bearer saved"
    environment.setenv("HUGGING_FACE_HUB_TOKEN", "older")
    assert token_sent("acme/e") == "Bearer older"
    environment.setenv("HF_TOKEN", "given")
    assert token_sent("acme/c") == "Bearer given"
    environment.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    assert token_sent("acme/d") is None
    assert {token for _, token in hub.store.requests} == {None}


@pytest.mark.parametrize(
    ("variable", "below"),
    [
        ("HF_HUB_CACHE", ""),
        ("HUGGINGFACE_HUB_CACHE", ""),
        ("XDG_CACHE_HOME", "huggingface/hub"),
        ("HOME", ".cache/huggingface/hub"),
    ],
)
@pytest.mark.usefixtures("hub")
def test_the_cache_is_where_the_environment_says(embed, environment, tmp_path, variable, below):
    environment.delenv("HF_HOME")
    environment.delenv("XDG_CACHE_HOME", raising=False)
    environment.setenv("HOME", str(tmp_path / "user"))
    environment.setenv(variable, str(tmp_path / "named"))
    embed()
    assert try_to_load_from_cache("acme/bert", WEIGHTS, cache_dir=tmp_path / "named" / below)


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_certificate_is_trusted_only_when_named(embed, environment, tmp_path, variable):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=hub",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(
        [Path(sys.executable).with_name("openssl"), *request, "-keyout", key, "-out", certificate], check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    secure = Hub(write_bert(tmp_path / "bert"))
    secure.socket = tls.wrap_socket(secure.socket, server_side=True)
    with secure:
        environment.setenv("HF_ENDPOINT", secure.address.replace("http", "https"))
        assert "REQUESTS_CA_BUNDLE can name" in embed(status=2).stderr
        environment.setenv(variable, str(certificate))
        embed()
