"""The API's reference page: Swagger UI, served from an installed package and not from the internet."""

from fastapi import APIRouter, Request, Response

from cadscout.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/docs")
@router.get("/api/docs")
def reference_page(request: Request) -> Response:
    return render(request, "reference.html")
