"""Builds the web app. Each module in `ROUTERS` has an `APIRouter` named `router`."""

from importlib import import_module

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from cadscout import __version__
from cadscout.pipelines.catalog.catalog import Catalog
from cadscout.web.access import Access
from cadscout.web.faults import add_handlers
from cadscout.web.gate import Gate

ROUTERS: tuple[str, ...] = (
    # One a line, in the order of the API's reference.
    "search",
    "products",
    "downloads",
    "changes",
    "review",
    "sites",
    "reference",
)


def create_app(catalog: Catalog, access: Access | None = None) -> FastAPI:
    """An ASGI app over a catalogue, which the caller keeps open."""
    app = FastAPI(
        title="cadscout",
        version=__version__,
        summary="Manufacturers' products, linked to their CAD files.",
        openapi_url="/api/openapi.json",
        # FastAPI's own reference pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
    )
    app.state.catalog = catalog
    app.add_middleware(Gate, access=access or Access())
    add_handlers(app)
    for module in ROUTERS:
        app.include_router(import_module(f"cadscout.web.{module}").router)
    app.mount("/static", StaticFiles(packages=[("cadscout.web", "static")]))
    return app
