"""Fetch one picture, within limits, and only from where it is safe."""

import ssl
import time
from collections.abc import Collection
from contextlib import suppress
from importlib.metadata import version
from typing import Any
from urllib.parse import unquote, urljoin
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3.exceptions import HTTPError, LocationValueError, SSLError
from urllib3.util import Url, make_headers, parse_url

from . import addresses, hosts

MOST_MEGABYTES = 50
MOST_REDIRECTS, TRIES = 5, 3
SILENCE, WHOLE, FIRST_PAUSE, LONGEST_PAUSE = 10, 60, 0.5, 30  # seconds
PORTS = {"http": 80, "https": 443}
WORTH_A_RETRY = (408, 425, 429, 500, 502, 503, 504)
NO_PICTURES = ("text/html", "video/", "audio/")
NO_ANSWER = "picture not downloaded: no answer from the host"


class Failure(Exception):
    """Its message is the post's note."""


class Gone(Failure):
    """The host's own answer, which asking again would not change."""


class Passing(Failure):
    """Worth another try."""


class Client:
    """Threads may share it. Hosts in `allowed` may be private, and are reached with no proxy."""

    def __init__(self, allowed: Collection[str]) -> None:
        self.allowed = {_host(parse_url(own if "//" in own else f"//{own}")) for own in allowed}
        self.hosts: dict[str, hosts.Host] = {}
        trusted = ssl.create_default_context()
        trusted.load_verify_locations(certifi.where())
        settings: dict[str, Any] = {"maxsize": hosts.AT_ONCE, "ssl_context": trusted}
        self.direct = urllib3.PoolManager(50, **settings)
        self.proxies = {s: _proxy(url, settings) for s, url in getproxies().items() if s in PORTS}
        self.headers = {"User-Agent": f"affect-cues/{version('affect-cues')}", "Accept": "image/*"}

    def get(self, address: str) -> bytes:
        """The body at a web address, or else a `Failure`."""
        for tried in range(TRIES - 1):
            with suppress(Passing):
                return self._follow(address, tried)
            time.sleep(FIRST_PAUSE * 2**tried)
        return self._follow(address, TRIES - 1)

    def _follow(self, address: str, tried: int) -> bytes:
        try:
            for _ in range(1 + MOST_REDIRECTS):
                if isinstance(answer := self._ask(parse_url(address), tried), bytes):
                    return answer
                address = urljoin(address, answer)
        except (LocationValueError, ValueError) as error:
            raise Failure("web address not valid") from error
        raise Gone("picture not downloaded: too many redirects")

    def _ask(self, url: Url, tried: int) -> bytes | str:
        """The body, or where the host sends us on to."""
        if url.scheme not in PORTS or not url.host:
            raise Failure("web address refused: not http or https")
        host = self.hosts.setdefault(_host(url), hosts.Host())
        with host.turn():
            if host.given_up:
                raise Failure(NO_ANSWER)
            try:
                with self._request(url, tried) as response:
                    host.silences = 0
                    return _read(response, host)
            except SSLError as error:
                raise Failure("picture not downloaded: no secure connection") from error
            except (HTTPError, OSError) as error:
                host.silences += 1
                raise Passing(NO_ANSWER) from error

    def _request(self, url: Url, tried: int) -> urllib3.BaseHTTPResponse:
        """It goes to the very address that was checked, as a second look-up could give another."""
        name, port = _host(url), url.port or PORTS[str(url.scheme)]
        found = addresses.addresses_of(name, port)
        if name not in self.allowed and not all(map(addresses.is_public, found)):
            raise Failure("web address refused: not public, see --allow-host")
        options: dict[str, Any] = {
            "headers": self.headers | {"Host": url.netloc},
            "timeout": SILENCE,
            "retries": False,
            "redirect": False,
            "preload_content": False,
        }
        proxy = self.proxies.get(str(url.scheme))
        if proxy and name not in self.allowed and not proxy_bypass(name):
            return proxy.urlopen("GET", url._replace(auth=None).url, **options)
        secure = {"server_hostname": name} if url.scheme == "https" else {}
        pool = self.direct.connection_from_host(found[tried % len(found)], port, url.scheme, secure)
        return pool.urlopen("GET", url.request_uri, **options)


def _read(response: urllib3.BaseHTTPResponse, host: hosts.Host) -> bytes | str:
    if location := response.get_redirect_location():
        return location
    if response.status != 200:
        if (wait := response.headers.get("Retry-After", "")).isdecimal():
            host.pause(min(int(wait), LONGEST_PAUSE))
        kind = Passing if response.status in WORTH_A_RETRY else Gone
        raise kind(f"picture not downloaded: HTTP {response.status}")
    if response.headers.get("Content-Type", "").lower().startswith(NO_PICTURES):
        raise Gone("web address leads to no picture")
    body, deadline = bytearray(), time.monotonic() + WHOLE
    while max(len(body), response.length_remaining or 0) <= MOST_MEGABYTES * 10**6:
        if time.monotonic() > deadline:
            raise Failure("picture not downloaded: too slow")
        if not (more := response.read1(2**16, decode_content=True)):
            return bytes(body)
        body += more
    raise Gone(f"picture not downloaded: over {MOST_MEGABYTES} MB")


def _host(url: Url) -> str:
    return (url.host or "").strip("[]").lower()


def _proxy(address: str, settings: dict[str, Any]) -> urllib3.ProxyManager:
    url = parse_url(address if "//" in address else f"http://{address}")
    login = make_headers(proxy_basic_auth=unquote(url.auth)) if url.auth else None
    return urllib3.ProxyManager(url.url, proxy_headers=login, **settings)
