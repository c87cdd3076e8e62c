"""Builds the web app. Each module in `ROUTERS` has an `APIRouter` named `router`."""

from collections.abc import Sequence
from importlib import import_module

from fastapi import Depends, FastAPI, Security
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from cadscout import __version__
from cadscout.catalog.catalog import Catalog
from cadscout.crawler.jobs import SiteJob
from cadscout.web.access import Access
from cadscout.web.faults import Fault, add_handlers, refuse_unknown_parameters
from cadscout.web.gate import Gate

ROUTERS: tuple[str, ...] = (
    # In the order of the API's reference.
    "search",
    "products",
    "downloads",
    "shapes",
    "changes",
    "review",
    "editing",
    "sites",
    "texts",
    "facets",
    "reference",
)


def create_app(catalog: Catalog, access: Access | None = None, sites: Sequence[SiteJob] = ()) -> FastAPI:
    """An ASGI app over a catalogue, which the caller keeps open. Downloads use the rows of `sites`."""
    access = access or Access()
    # This only tells generated clients of the token; the gate checks it.
    bearer = [Security(HTTPBearer(auto_error=False))] if access.token else []
    app = FastAPI(
        title="cadscout",
        version=__version__,
        summary="Manufacturers' products, linked to their CAD files.",
        description=(
            "A long list comes a part at a time: follow its `next` until that is null. An error is"
            ' `{"detail": "the cause"}`. If the server has a token, send `Authorization: Bearer TOKEN`.'
        ),
        openapi_url="/api/openapi.json",
        # FastAPI's own reference pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Fault, "description": "The request is refused."}},
        generate_unique_id_function=lambda route: route.name,
        dependencies=[Depends(refuse_unknown_parameters), *bearer],
    )
    app.state.catalog, app.state.sites = catalog, sites
    app.add_middleware(Gate, access=access)
    add_handlers(app)
    for module in ROUTERS:
        app.include_router(import_module(f"cadscout.web.{module}").router)
    # The second package has Swagger UI's script and style sheet.
    app.mount("/static", StaticFiles(packages=[("cadscout.web", "static"), ("fastapi_offline", "static")]))
    return app
