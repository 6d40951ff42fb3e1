"""The server's socket, and running an application on it."""

import socket

import uvicorn
from affect_cues import InputError
from starlette.types import ASGIApp

from cogsent_models.app.server.access import Access


def listen(access: Access, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {access.host}, port {port}: {error.strerror}. Choose another --port "
            "or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_of(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, ws="none", log_level="warning"))
