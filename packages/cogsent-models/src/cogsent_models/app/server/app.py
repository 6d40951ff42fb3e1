"""The API, its OpenAPI page and the page to try it on, as one application."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from affect_cues import TABLE_EXTENSIONS, InputError
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from cogsent_models.app.installed import can_report
from cogsent_models.app.library import AnyModel
from cogsent_models.app.report.scripts import hashes
from cogsent_models.app.server import api
from cogsent_models.app.server.access import Access
from cogsent_models.app.server.gate import Gate
from cogsent_models.app.server.limits import FIELD_BYTES, Limits
from cogsent_models.app.server.worker import Worker
from cogsent_models.app.views.templates import render
from cogsent_models.model.exported import ExportedModel

PAGE_POLICY = (
    "default-src 'none'; script-src 'self' {}; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data: blob:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
"""The report's frame inherits it, so it also takes the hashes of the report's scripts."""


def create_app(model: AnyModel, access: Access, limits: Limits) -> FastAPI:
    app = FastAPIOffline(
        title="CogSent",
        version=version("cogsent-models"),
        summary="The sentiment of posts with texts, pictures and clips.",
        description=(
            f"A request may hold {limits.megabytes:,} MB and {limits.posts:,} posts, and a picture "
            f"{limits.megapixels} megapixels. With {limits.queue} requests open, the next gets 503."
        ),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        form_limits={"max_files": limits.posts + 1, "max_part_size": FIELD_BYTES},
    )
    app.state.worker, app.state.limits = Worker(model), limits
    app.add_middleware(Gate, access=access, limits=limits)
    app.include_router(api.router)
    folders = [(f"cogsent_models.app.{own}", "static") for own in ("server", "views")]
    app.mount("/static", StaticFiles(packages=[*folders]))
    policy = PAGE_POLICY.format(hashes() if can_report() else "")
    page = render(
        "server/page/index.html",
        classes=model.classes,
        limits=limits,
        reports=can_report(),
        explains=not isinstance(model, ExportedModel),
        extensions=TABLE_EXTENSIONS,
        needs_token=access.token is not None,
    )

    @app.get("/", include_in_schema=False)
    async def index() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    @app.get("/health", summary="Check the server", tags=["server"])
    async def health() -> dict[str, Any]:
        """It answers at once, also when the queue is full, and needs no token."""
        return {
            "status": "ok",
            "task": model.task.name,
            "classes": model.classes,
            "limits": asdict(limits),
        }

    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def bad_form(request: Request, error: RequestValidationError) -> JSONResponse:
        advice = "Send a form, with pictures as uploaded files. /docs lists its fields."
        return JSONResponse({"detail": f"{api.describe(error.errors()[0])} {advice}"}, 422)

    return app
