"""A model's fields as a command's help and the docs show them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from plyworks.jobs.specification import Specification

_PLAIN_TYPES = {"integer": int, "number": float, "boolean": bool, "string": str}
_METAVARS: dict[object, str] = {int: "N", float: "X", str: "TEXT"}


@dataclass(frozen=True)
class Key:
    name: str
    schema: dict[str, Any]  # Its JSON Schema, with the first of several types.
    is_required: bool

    @property
    def type(self) -> type | None:
        """Of what a command takes for it. None for a table or a list, which none can take."""
        return str if "x-file" in self.schema else _PLAIN_TYPES.get(self.schema.get("type", ""))

    @property
    def argument(self) -> str:
        return str(self.schema.get("x-path_as", self.name))

    @property
    def flag(self) -> str:
        return f"--{self.argument.replace('_', '-')}"

    @property
    def metavar(self) -> str | None:
        usual = "FILE" if "x-file" in self.schema else _METAVARS.get(self.type)
        metavar: str | None = self.schema.get("x-metavar", usual)
        return metavar

    @property
    def text(self) -> str:
        """Its meaning, and its bounds if they are near enough to be met."""
        least, most = self.schema.get("minimum"), self.schema.get("maximum", math.inf)
        bounds = f" From {least:g} to {most:g}." if least is not None and most <= 1000 else ""
        return f"{self.schema.get('description', '')}{bounds}"

    @property
    def default(self) -> str:
        """In words, and empty if there is none to speak of."""
        value = self.schema.get("x-usual", self.schema.get("default"))
        if value is None or value is False or value == []:
            return ""
        return f"{value:,}" if type(value) is int and value > 9999 else str(value)


def keys_of(model: type[Specification]) -> Iterator[Key]:
    schema = model.model_json_schema()
    for name, it in schema["properties"].items():
        yield Key(name, it.get("anyOf", [{}])[0] | it, name in schema.get("required", ()))
