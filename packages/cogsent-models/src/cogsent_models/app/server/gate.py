"""Refuse a request from its headers, before any of its body is read."""

import asyncio
import time

from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cogsent_models.app.server.access import Access
from cogsent_models.app.server.limits import SILENCE, SLOWEST, Limits


class Gate:
    """ASGI middleware that checks access, and the limits on body size and queue length."""

    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self.app, self.access, self.limits = app, access, limits
        self.open: list[int] = []  # the body size of each request that is not answered yet

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        try:
            self.access.check(request)
            size = self._admit(request) if request.method == "POST" else None
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            return await refusal(scope, receive, send)
        try:
            await self.app(scope, _impatient(receive), send)
        finally:
            if size is not None:
                self.open.remove(size)

    def _admit(self, request: Request) -> int:
        if "transfer-encoding" in request.headers:
            raise HTTPException(411, "Send the body with a Content-Length, not in chunks.")
        size = int(request.headers.get("content-length", 0))
        if size > self.limits.bytes:
            raise HTTPException(
                413,
                f"The request is over the limit of {self.limits.megabytes:,} MB. Send it in parts, "
                "or start the server with a larger --max-megabytes.",
            )
        if len(self.open) >= self.limits.queue or sum(self.open) + size > 2 * self.limits.bytes:
            message = "The server's queue is full. Try again in a moment."
            raise HTTPException(503, message, {"Retry-After": "1"})
        self.open.append(size)
        return size


def _impatient(receive: Receive) -> Receive:
    """An upload that stalls or drips would hold its place in the queue for good."""
    patience, uploading = float(SILENCE), True

    async def timed() -> Message:
        nonlocal patience, uploading
        if not uploading:
            return await receive()
        began = time.monotonic()
        try:
            async with asyncio.timeout(patience):
                message = await receive()
        except TimeoutError:
            closing = {"Connection": "close"}
            raise HTTPException(408, "The upload stalled. Send it again.", closing) from None
        earned = len(message.get("body", b"")) / SLOWEST - (time.monotonic() - began)
        patience, uploading = min(patience + earned, SILENCE), message.get("more_body", False)
        return message

    return timed
