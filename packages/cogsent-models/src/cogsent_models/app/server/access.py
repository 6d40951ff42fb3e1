"""Who may use the server."""

import re
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address

from affect_cues import InputError
from starlette.exceptions import HTTPException
from starlette.requests import Request

TOKEN = re.compile(r"[!-~]{16,}")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """Whoever has the token or, if there is none, the programs on this machine.

    Args:
        host: The address that the server listens on.
    """

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        advice = 'python -c "import secrets; print(secrets.token_urlsafe())" makes one.'
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"Other machines can reach {self.host!r}, so the server needs a token. Put it in "
                f"the variable COGSENT_TOKEN. {advice}"
            )
        if self.token is not None and not TOKEN.fullmatch(self.token):
            raise InputError(f"A token needs 16 or more ASCII characters and no spaces. {advice}")

    def check(self, request: Request) -> None:
        if self.token is None:
            _check_local(request)
        elif request.method not in ("GET", "HEAD"):  # those give the pages, and no post
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not compare_digest(
                token.encode(), self.token.encode()
            ):
                message = "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _check_local(request: Request) -> None:
    """Any page in the user's browser can reach loopback, also under a DNS name of its own."""
    host = request.headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        raise HTTPException(
            403,
            "Without a token, the server answers only as localhost or a loopback address. To "
            "reach it under another name, start it with COGSENT_TOKEN set.",
        )
    if request.headers.get("origin") not in (None, f"http://{host}"):
        raise HTTPException(403, "The server takes no requests from other web pages.")
