"""Every request goes to a server on loopback that the test starts."""

import gzip
import io
import os
import socket
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from affect_cues import download_pictures, image_cues
from affect_cues.cli import main
from affect_cues.web import addresses, client, hosts
from click.testing import CliRunner
from PIL import Image

LOOPBACK = "127.0.0.1"
Image.new("RGB", (8, 8), "white").save(PNG := io.BytesIO(), "PNG")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.asked[self.path] += 1
        server.named.add(self.headers["Host"])
        server.open.append(self)
        server.most = max(server.most, len(server.open))
        time.sleep({"/slow": 0.1, "/silent": 0.5}.get(path, 0))
        server.open.remove(self)
        status, headers, body = {
            "/dead": (404, {}, b""),
            "/busy": (503, {}, b""),
            "/flaky": (503 if server.asked[self.path] < 3 else 200, {}, PNG.getvalue()),
            "/page": (200, {"Content-Type": "text/html"}, b"<p>"),
            "/large": (200, {"Content-Length": 10**9}, b""),
            "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2 * 10**6))),
            "/short": (200, {"Content-Length": 999}, b"a"),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/to": (302, {"Location": self.path.partition("?")[2]}, b""),
        }.get(path, (200, {}, PNG.getvalue()))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Names are looked up in `server.names`, and no connection to anywhere else can be made."""
    server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
    server.asked, server.named, server.open, server.most = Counter(), set(), [], 0
    server.url, server.names = f"http://{LOOPBACK}:{server.server_port}", {}
    server.handle_error = lambda *arguments: None
    connect, strays = socket.socket.connect, []

    def only_to_the_server(own, address):
        if address != server.server_address:
            strays.append(address)
            raise OSError("not the test's server")
        connect(own, address)

    monkeypatch.setattr(socket.socket, "connect", only_to_the_server)
    monkeypatch.setattr(addresses, "addresses_of", lambda host, _: server.names.get(host, [host]))
    monkeypatch.setattr(client, "FIRST_PAUSE", 0)
    monkeypatch.setattr(hosts, "PER_SECOND", 1000)
    monkeypatch.setenv("COGSENT_CACHE", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()
    server.server_close()
    assert not strays


def statuses(cells, allowed=(LOOPBACK,)):
    return image_cues(download_pictures(cells, allowed), groups=["chr"])["status"].tolist()


def test_nothing_is_fetched_unasked_and_nothing_twice(server, tmp_path):
    cells = [f"{server.url}/a", f"{server.url}/dead", f"{server.url}/a;{server.url}/dead"]
    pd.DataFrame({"image": cells}).to_csv(tmp_path / "in.csv", index=False)

    def extract(*options):
        arguments = [str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), *options]
        assert CliRunner().invoke(main, ["extract", "--groups", "chr", *arguments]).exit_code == 0
        return pd.read_csv(tmp_path / "out.csv")

    assert "--download" in extract()["status"][0]
    assert "--allow-host" in extract("--download")["status"][0]
    assert not server.asked
    first, second = (extract("--download", "--allow-host", LOOPBACK) for _ in range(2))
    dead = "picture not downloaded: HTTP 404"
    assert first["status"].tolist() == ["ok", dead, f"{dead} (1 of 2)"]
    assert first["image"].tolist() == cells
    assert first.equals(second)
    assert server.asked == {"/a": 1, "/dead": 1}


def test_a_damaged_download_is_fetched_again(server):
    [file] = download_pictures([f"{server.url}/a"], [LOOPBACK])
    Image.new("RGB", (8, 8), "black").save(file, "PNG")
    assert download_pictures([f"{server.url}/a"], [LOOPBACK]) == [file]
    assert Path(file).read_bytes() == PNG.getvalue()


@pytest.mark.parametrize(
    ("path", "status", "requests"),
    [
        ("/flaky", "ok", 3),
        ("/to?/a", "ok", 2),
        ("/busy", "picture not downloaded: HTTP 503", 3),
        ("/page", "web address leads to no picture", 1),
        ("/large", "picture not downloaded: over 1 MB", 1),
        ("/bomb", "picture not downloaded: over 1 MB", 1),
        ("/short", client.NO_ANSWER, 3),
        ("/silent", client.NO_ANSWER, 3),
        ("/loop", "picture not downloaded: too many redirects", 6),
        ("/to?file:///a.png", "web address refused: not http or https", 1),
        ("/to?http://inside.example/a", "web address refused: not public, see --allow-host", 1),
        (":x/a", "web address not valid", 0),
    ],
)
def test_what_a_host_may_answer(server, monkeypatch, path, status, requests):
    monkeypatch.setattr(client, "MOST_MEGABYTES", 1)
    monkeypatch.setattr(client, "SILENCE", 0.1 if path == "/silent" else 10)
    server.names["inside.example"] = [LOOPBACK]
    assert statuses([server.url + path]) == [status]
    assert server.asked.total() == requests


def test_a_passing_fault_is_tried_again_by_the_next_run(server):
    statuses([f"{server.url}/busy"]), statuses([f"{server.url}/busy"])
    assert server.asked["/busy"] == 6


def test_one_host_gets_few_requests_at_a_time(server):
    assert statuses([f"{server.url}/slow?{number}" for number in range(16)]) == ["ok"] * 16
    assert 1 < server.most <= hosts.AT_ONCE


def test_a_silent_host_is_given_up(server, monkeypatch):
    monkeypatch.setattr(client, "SILENCE", 0.05)
    assert set(statuses([f"{server.url}/silent?{n}" for n in range(60)])) == {client.NO_ANSWER}
    assert server.asked.total() < hosts.MOST_SILENCES + hosts.AT_ONCE


def test_the_request_goes_to_the_address_that_was_checked(server, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: address == LOOPBACK)
    server.names |= {"cdn.example": [LOOPBACK], "mixed.example": [LOOPBACK, "10.0.0.1"]}
    urls = [f"http://{name}:{server.server_port}/a" for name in server.names]
    assert [status[:19] for status in statuses(urls, ())] == ["ok", "web address refused"]
    assert server.named == {f"cdn.example:{server.server_port}"}


def test_a_proxy_is_used(server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    server.names["cdn.example"] = ["93.184.216.34"]
    assert statuses(["http://jo:secret@cdn.example/a"], ()) == ["ok"]
    assert server.asked == {"http://cdn.example/a": 1}


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254"),
        *("100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "ff02::1", "::10.0.0.1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not addresses.is_public(address)


def test_addresses_that_are():
    assert all(map(addresses.is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))
