"""As much of the Hugging Face Hub as a download needs, on the loopback port that conftest.py sets aside."""

import hashlib
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote, urlsplit

import pytest

TOKEN = "a-test-token"


class LocalHub(HTTPServer):
    allow_reuse_port = hasattr(socket, "SO_REUSEPORT")

    def __init__(self):
        super().__init__(("127.0.0.1", urlsplit(os.environ["HF_ENDPOINT"]).port), _Handler)
        self.repos, self.private, self.gated, self.requests = {}, set(), set(), []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def push(self, files, repo="ada/belote", branch="main"):
        """Move a branch to a new commit that holds these files, and return that commit."""
        revisions = self.repos.setdefault(repo, {})
        commit = hashlib.sha1(f"{repo} {len(revisions)}".encode()).hexdigest()
        revisions[commit] = revisions[branch] = commit, {name: path.read_bytes() for name, path in files.items()}
        return commit

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.requests.append(self.path)
        status, headers, content = self._answer()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        return content

    def _answer(self):
        user, name, _, revision, file = map(unquote, self.path[1:].split("/", 4))
        hub, repo, is_known = self.server, f"{user}/{name}", self.headers["Authorization"] == f"Bearer {TOKEN}"
        if repo not in hub.repos or (repo in hub.private and not is_known):
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if repo in hub.gated:
            return 403, {"X-Error-Code": "GatedRepo"}, b""
        if revision not in hub.repos[repo]:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        commit, files = hub.repos[repo][revision]
        if file not in files:
            return 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 200, {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(files[file]).hexdigest()}"'}, files[file]

    def log_message(self, *_):
        pass


@pytest.fixture(name="hub")
def local_hub(tmp_path, monkeypatch):
    """An empty Hub, and an empty cache for this process and those that it starts."""
    constants = pytest.importorskip("huggingface_hub.constants")
    assert urlsplit(constants.ENDPOINT).hostname == "127.0.0.1"
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    server = LocalHub()
    yield server
    server.stop()
