"""Completes the OpenAPI document with the specification and the result of every kind of job."""

from functools import reduce
from operator import or_
from typing import Any, Literal

from fastapi import FastAPI
from pydantic import BaseModel, TypeAdapter, create_model
from pydantic.json_schema import models_json_schema

from plyworks import kinds
from plyworks.jobs.specification import Queueing
from plyworks.kinds import KINDS
from plyworks.store.settings import SETTINGS
from plyworks.web.local_keys import LOCAL_KEYS
from plyworks_engine.games import installed

_REFERENCE = "#/components/schemas/{model}"


def describe_specifications(app: FastAPI) -> None:
    """On the first request for the document, since it takes every kind's imports."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _complete(generate())

    vars(app)["openapi"] = openapi


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    jobs = {
        kind: _queued(
            f"{kind}Submission", kinds.find(kind).specification, kind=(Literal[kind], ...)
        )
        for kind in KINDS
    }
    extensions = [_queued(f"{kind}Extension", it) for kind, it in kinds.extensions().items()]
    _, found = models_json_schema(
        [(model, "validation") for model in (*jobs.values(), *extensions)], ref_template=_REFERENCE
    )
    for schema in found["$defs"].values():
        for key in LOCAL_KEYS:
            schema.get("properties", {}).pop(key, None)
    document["components"]["schemas"] |= found["$defs"] | {"Settings": _settings()}
    _describe_results(document["components"]["schemas"])

    def body(path: str, method: str = "post") -> Any:
        return document["paths"][path][method]["requestBody"]["content"]["application/json"]

    references = {kind: _reference(model) for kind, model in jobs.items()}
    body("/api/jobs")["example"] = {"kind": "analyse", "game": next(iter(installed())), "depth": 8}
    body("/api/jobs")["schema"] = {
        "oneOf": [{"$ref": reference} for reference in references.values()],
        "discriminator": {"propertyName": "kind", "mapping": references},
    }
    body("/api/jobs/{job_id}/extend")["schema"] = {
        "anyOf": [{"$ref": _reference(model)} for model in extensions]
    }
    body("/api/settings", "patch")["schema"] = {"$ref": _REFERENCE.format(model="Settings")}
    return document


def _describe_results(schemas: dict[str, Any]) -> None:
    any_result: Any = reduce(or_, (load().result for load in KINDS.values())) | None
    result = TypeAdapter(any_result).json_schema(ref_template=_REFERENCE)
    assert not schemas.keys() & result["$defs"].keys(), "two types have one name"
    schemas |= result.pop("$defs")
    schemas["Job"]["properties"]["result"] = result


def _settings() -> dict[str, Any]:
    properties = {
        name: {
            "type": "integer",
            "minimum": it.least,
            "maximum": it.most,
            "description": it.meaning,
        }
        for name, it in SETTINGS.items()
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _queued(name: str, model: type[BaseModel], **fields: Any) -> type[BaseModel]:
    return create_model(name[0].upper() + name[1:], __base__=(Queueing, model), **fields)


def _reference(model: type[BaseModel]) -> str:
    return _REFERENCE.format(model=model.__name__)
