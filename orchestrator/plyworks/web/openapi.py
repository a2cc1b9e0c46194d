"""Completes the OpenAPI document with the specification of every kind of job."""

from typing import Any, Literal

from fastapi import FastAPI
from pydantic import BaseModel, create_model
from pydantic.json_schema import models_json_schema

from plyworks.jobs import PACKAGES, kinds
from plyworks.jobs.specification import Queueing
from plyworks.web.local_keys import LOCAL_KEYS

_REFERENCE = "#/components/schemas/{model}"
_EXAMPLE = {"kind": "analyse", "game": "kamisado", "rules": "official", "solve": True}


def describe_specifications(app: FastAPI) -> None:
    """On the first request for the document, since it takes every kind's imports."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _complete(generate())

    vars(app)["openapi"] = openapi


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    models = {kind: _submission_model(kind) for kind in PACKAGES}
    _, found = models_json_schema(
        [(model, "validation") for model in models.values()], ref_template=_REFERENCE
    )
    for schema in found["$defs"].values():
        for key in LOCAL_KEYS:
            schema.get("properties", {}).pop(key, None)
    document["components"]["schemas"] |= found["$defs"]
    references = {kind: _REFERENCE.format(model=it.__name__) for kind, it in models.items()}
    document["paths"]["/api/jobs"]["post"]["requestBody"]["content"]["application/json"] = {
        "schema": {
            "oneOf": [{"$ref": reference} for reference in references.values()],
            "discriminator": {"propertyName": "kind", "mapping": references},
        },
        "example": _EXAMPLE,
    }
    return document


def _submission_model(kind: str) -> type[BaseModel]:
    bases = (Queueing, kinds.kind_module(kind, "submission").SPECIFICATION)
    field: Any = (Literal[kind], ...)
    return create_model(f"{kind.capitalize()}Submission", __base__=bases, kind=field)
