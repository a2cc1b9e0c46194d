"""Completes the OpenAPI document with the specification and the result of every kind of job."""

from functools import reduce
from operator import or_
from typing import Any, Literal

from fastapi import FastAPI
from pydantic import BaseModel, Field, TypeAdapter, create_model
from pydantic.json_schema import models_json_schema
from typing_extensions import TypedDict

from plyworks import kinds
from plyworks.api.callers import Caller, declared_rights
from plyworks.api.errors import PROBLEMS
from plyworks.api.site import Site
from plyworks.jobs.specification import Queueing
from plyworks.kinds import KINDS
from plyworks.results import KeptBook, Probe, Queued
from plyworks.store.settings import SETTINGS
from plyworks.web.local_keys import LOCAL_KEYS
from plyworks_engine.games import installed

_REFERENCE = "#/components/schemas/{model}"
_BOOK_RESULTS = {
    ("", "get"): "Shelf",
    ("", "post"): "KeptBook",
    ("/{name}", "get"): "BookResult",
    ("/{name}/probe", "get"): "Probe",
    ("/{name}/probe", "post"): "Probe",
    ("/{name}/queue", "post"): "Queued",
}


class Shelf(TypedDict):
    books: list[KeptBook]


def describe_specifications(app: FastAPI) -> None:
    """On the first request for the document, since it takes every kind's imports."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _with_rights(app, _complete(generate()))

    vars(app)["openapi"] = openapi


def _with_rights(app: FastAPI, document: dict[str, Any]) -> dict[str, Any]:
    site: Site = app.state.site
    document["components"]["securitySchemes"] = {"HTTPBearer": {"type": "http", "scheme": "bearer"}}
    for method, path, rights in declared_rights(app):
        operation = document["paths"].get(path, {}).get(method.lower())
        for right in rights if operation else ():
            operation["x-right"] = right.value
            if site.has_token and not Caller(is_public=site.is_public).may(right):
                operation["security"] = [{"HTTPBearer": []}]
    return document


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    from plyworks.kinds.book.asking import Probing, Queuing
    from plyworks.kinds.book.keeping import Keeping

    jobs = {
        kind: _queued(
            f"{kind}Submission", kinds.find(kind).specification, kind=(Literal[kind], ...)
        )
        for kind in KINDS
    }
    extensions = [_queued(f"{kind}Extension", it) for kind, it in kinds.extensions().items()]
    name = (str, Field(description="Up to 60 letters, digits, - and _."))
    game = (str, Field(None, description="The game's name, for a new book."))
    books: dict[str, type[BaseModel]] = {
        "/api/books": create_model("BookKeeping", __base__=Keeping, name=name, game=game),
        "/api/books/{name}/probe": Probing,
        "/api/books/{name}/queue": Queuing,
    }
    leagues = _league_bodies()
    models = (*jobs.values(), *extensions, *books.values(), *leagues.values())
    _, found = models_json_schema([(it, "validation") for it in models], ref_template=_REFERENCE)
    for schema in found["$defs"].values():
        for key in LOCAL_KEYS.keys() - {"book"}:  # A book can also be given by its name.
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
    for path, model in (books | leagues).items():
        body(path)["schema"] = {"$ref": _reference(model)}
    for (path, method), result in _BOOK_RESULTS.items():
        answer = document["paths"][f"/api/books{path}"][method]["responses"]["200"]
        answer["content"]["application/json"]["schema"] = {"$ref": _REFERENCE.format(model=result)}
    _describe_problems_as_json(document["paths"])
    return document


def _describe_problems_as_json(paths: dict[str, Any]) -> None:
    """FastAPI gives them their route's media type, which for guests is msgpack."""
    for operation in (it for path in paths.values() for it in path.values()):
        for status in PROBLEMS:
            problem = operation["responses"][str(status)]
            [described] = problem["content"].values()
            problem["content"] = {"application/json": described}


def _league_bodies() -> dict[str, type[BaseModel]]:
    from plyworks.kinds.league.specification import Aim, LeagueSpecification

    def fields_of(model: type[BaseModel]) -> dict[str, Any]:
        return {name: (it.annotation, it) for name, it in model.model_fields.items()}

    joining = fields_of(LeagueSpecification)
    founding = fields_of(Aim) | {"league": joining.pop("league")}
    tournament = kinds.find("tournament").specification
    return {
        "/api/leagues": _queued("LeagueFounding", tournament, **founding),
        "/api/leagues/{name}/entrants": create_model("LeagueJoining", __base__=Queueing, **joining),
    }


def _describe_results(schemas: dict[str, Any]) -> None:
    any_result: Any = reduce(or_, (load().result for load in KINDS.values())) | None
    result = TypeAdapter(any_result).json_schema(ref_template=_REFERENCE)
    for name in schemas.keys() & result["$defs"].keys():  # A route may answer with a result's part.
        keys = [it[name].get("properties", {}).keys() for it in (schemas, result["$defs"])]
        assert keys[0] == keys[1], f"two types have the name {name}"
    schemas |= result.pop("$defs")
    of_books = TypeAdapter(Probe | Queued | Shelf).json_schema(ref_template=_REFERENCE)
    schemas |= of_books["$defs"]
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
