"""Lists the Python, command-line and HTTP surface, one promise on each line.

Only what the docs show is pinned. They leave flags to `--help` and routes to the OpenAPI document,
so all of those count. A Python name or a JSON key counts if the docs have it in their code.

`python -m tests.release.surface` adds the new lines to surface.txt. It never removes one.
"""

import inspect
import re
from pathlib import Path

import typer

import plyworks
from plyworks.api.site import Site
from plyworks.cli.main import app
from plyworks.cluster.access import Access
from plyworks.gateway.limits import Limits
from plyworks.web.app import create_app
from plyworks_engine import kernel, referee

PINNED = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]


def python_surface():
    for name in plyworks.__all__:
        public = getattr(plyworks, name)
        yield f"python {name}"
        if inspect.ismodule(public):
            for kind in public.__all__:
                keys = getattr(public, kind).__annotations__
                yield from (f"python {name}.{kind} {key}" for key in keys)
            continue
        if inspect.isfunction(public):
            yield from _signature(f"python {name}", public, skip=0)
            continue
        if issubclass(public, Exception):
            yield from (f"python {name} is a {base.__name__}" for base in public.__mro__[1:-2])
            continue
        for method_name, method in inspect.getmembers(public, inspect.isfunction):
            if method_name[0] != "_" or (method_name == "__init__" and name in ("Client", "Book")):
                yield from _signature(f"python {name}.{method_name}", method)
        yield from (f"python {name}.{n}" for n, it in vars(public).items() if _is_property(n, it))


def _is_property(name, member):
    return name[0] != "_" and isinstance(member, property)


def game_api_surface():
    for api in (referee, kernel):
        for name in api.__all__:
            yield (prefix := f"python {api.__name__}.{name}")
            yield from _members(prefix, getattr(api, name))


def _members(prefix, public):
    if public is kernel.hooks:
        for name, hook in inspect.getmembers(public, inspect.isfunction):
            if hook.__module__ == public.__name__ and name != "ranked":
                yield from _signature(f"{prefix}.{name}", hook)
    elif inspect.isclass(public) and public.__module__.startswith("plyworks_engine"):
        fields = inspect.get_annotations(public)
        for name in (it for it in {**vars(public), **fields} if it[0] != "_"):
            member = getattr(public, name, None)
            member = getattr(member, "__func__", member)
            if inspect.isfunction(member):
                yield from _signature(f"{prefix}.{name}", member)
            else:
                yield f"{prefix}.{name}"


def _signature(prefix, method, skip=1):
    yield prefix
    for place, it in enumerate(list(inspect.signature(method).parameters.values())[skip:]):
        at = f" at {place}" if it.kind is it.POSITIONAL_OR_KEYWORD else ""
        default = "" if it.default is it.empty else f" = {it.default!r}"
        yield f"{prefix} {it.name}{at}{default}"


def command_surface(command=None, prefix="plyworks"):
    command = command or typer.main.get_command(app)
    yield prefix
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    yield from (f"{prefix} argument {place}" for place in range(len(arguments)))
    for option in (it for it in command.params if it not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{prefix} {flag}{'' if option.is_flag else ' VALUE'}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_surface(inner, f"{prefix} {name}")


def http_surface():
    description = create_app(Site(Access(None, None, None), None, Limits())).openapi()
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            yield (route := f"http {method.upper()} {path}")
            for it in operation.get("parameters", ()):
                if it["in"] == "query":
                    yield f"{route} ?{it['name']}"
            for part in ("requestBody", "responses"):
                found = _json_keys(operation.get(part), description["components"]["schemas"], set())
                yield from (f"{route} {part} .{key}" for key in found)


def _json_keys(schema, components, seen):
    """At any depth. The names of the components are no promise."""
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        if (name := str(schema.get("$ref", "")).rpartition("/")[2]) and name not in seen:
            seen.add(name)
            yield from _json_keys(components[name], components, seen)
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from _json_keys(inner, components, seen)


def surface():
    return {*python_surface(), *game_api_surface(), *command_surface(), *http_surface()}


def documented(lines, root=ROOT):
    pages = "\n".join(it.read_text() for it in (root / "README.md", *root.glob("docs/*.md")))
    code = re.findall(r"```.*?```|`[^`]+`", pages, re.DOTALL)
    code += [it.read_text() for it in root.glob("examples/four-in-a-row/*/*.py")]
    shown = set(re.findall(r"\w+", " ".join(code)))

    def is_shown(line):
        words = line.split()
        if words[0] == "python":
            name = words[1].removesuffix(".__init__").rpartition(".")[2]
            is_a_key = words[1].startswith("results.") and len(words) > 2
            return (words[2] if is_a_key else name) in shown
        return not words[-1].startswith(".") or words[-1][1:] in shown

    return set(filter(is_shown, lines))


def pinned():
    return set(PINNED.read_text().splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | documented(surface()))))
