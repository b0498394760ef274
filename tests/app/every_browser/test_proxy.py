"""The manual's proxy setting, in a real nginx."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from table_visits import QUICK_BOTS, Visitor, served

pytestmark = pytest.mark.browsers
MANUAL = Path(__file__).parents[3] / "docs/table.md"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def nginx(folder, port, location):
    buffers = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ access_log off; {buffers} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():
                assert proxy.poll() is None
                time.sleep(0.01)
            yield
        finally:
            proxy.terminate()


def test_the_manuals_setting_works_on_any_port(tmp_path):
    outer, inner = free_ports(2)
    location = MANUAL.read_text(encoding="utf-8").split("```nginx")[1].split("```")[0].replace(":8000", f":{inner}")
    origin = f"http://127.0.0.1:{outer}"
    options = "--out", tmp_path / "matches", "--port", inner, "--url", f"{origin}/belote"
    with served("table", "--no-browser", *QUICK_BOTS, *options) as (link,):
        with nginx(tmp_path, outer, location):
            visitor = Visitor(link).play(0)
            assert visitor.link.port == outer and visitor.call("") == visitor.call("static/table.js") == 200
            assert (
                visitor.call("move", visitor.place | {"action": visitor.frame["legal"][0]}, {"Origin": origin}) == 204
            )
        with nginx(tmp_path, outer, location.replace("$http_host", "$host")):
            assert visitor.call("") == 403
