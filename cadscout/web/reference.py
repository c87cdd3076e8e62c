"""The API's reference page, drawn from its OpenAPI description."""

import json
from typing import Any

from fastapi import APIRouter, Request, Response

from cadscout.web.rendering import render

Schema = dict[str, Any]
router = APIRouter(include_in_schema=False)


@router.get("/docs")
@router.get("/api/docs")
def reference_page(request: Request) -> Response:
    description = request.app.openapi()
    schemas = description["components"]["schemas"]
    groups: dict[str, list[Schema]] = {}
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            body = _content(operation.get("requestBody", {}))
            answer = next(one for status, one in operation["responses"].items() if status.startswith("2"))
            groups.setdefault(operation.get("tags", ["Other"])[0], []).append(
                {
                    "method": method.upper(),
                    "path": path,
                    "description": operation.get("description", ""),
                    "parameters": operation.get("parameters", []),
                    "body": body,
                    "example": body and json.dumps(_example(body, schemas), indent=2, ensure_ascii=False),
                    "answer": _content(answer),
                }
            )
    return render(request, "reference.html", groups=groups, schemas=schemas)


def _content(message: Schema) -> Schema | None:
    schema: Schema | None = message.get("content", {}).get("application/json", {}).get("schema")
    return schema


def _example(schema: Schema, schemas: dict[str, Schema]) -> object:
    """The schema's own example, else a blank for each thing that is required."""
    schema = schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if given := schema.get("examples") or schema.get("enum"):
        return given[0]
    if "anyOf" in schema:
        return _example(schema["anyOf"][0], schemas)
    if "properties" in schema:
        shown = {
            name: one
            for name, one in schema["properties"].items()
            if name in schema.get("required", ()) or "examples" in one
        }
        return {name: _example(one, schemas) for name, one in shown.items()}
    if "items" in schema:
        return [_example(schema["items"], schemas)]
    return {"string": "", "boolean": False, "object": {}}.get(schema.get("type", ""), 0)
