"""A job as its owner gives it, with paths. The files travel in their place."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from plyworks import kinds
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import READERS, FilePath
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

Submitted = TypeVar("Submitted")


class Request:
    def __init__(self, kind: str, arguments: Mapping[str, Any], folder: Path | None = None) -> None:
        """Reads the files that the kind's model declares. Their paths count from `folder`."""
        self.fields = {name: plain(it) for name, it in arguments.items() if it is not None}
        self.fields["kind"] = kind
        self.files: dict[str | int, str] = {}  # What each field was read from.
        self._folder = folder
        model = kinds.find(kind).specification
        path_names = model.having("path_as")
        for name, form in model.having("file").items():
            argument, given = path_names.get(name, name), self.fields.get(name)
            if argument != name and given is not None:
                if argument in self.fields:
                    raise InputError(f"give either a {argument} or {name}, not both")
                if isinstance(given, Iterable):
                    self.fields[name] = _listed(given)
            elif (path := self.path(argument)) is not None:
                del self.fields[argument]
                self.read(name, path, READERS[form])

    def path(self, name: str) -> FilePath | None:
        """The file that a field names. None if it holds something else, such as a file's text."""
        given = self.fields.get(name)
        if not isinstance(given, str | os.PathLike) or "\n" in os.fspath(given):
            return None
        if "\0" in os.fspath(given):
            raise InputError(f"{given!r:.60} cannot be a path").at(name)
        if self._folder is None:
            return given
        path = self._folder / expanded(given)
        from_windows = self._folder / os.fspath(given).replace("\\", "/")
        return path if os.path.exists(path) else from_windows  # noqa: PTH110

    def read(self, name: str, path: FilePath, reader: Callable[[FilePath], object]) -> None:
        try:
            self.fields[name] = reader(path)
        except InputError as error:
            raise error.reworded(f"{name}: {error}").at(name) from None
        self.files[name] = os.fspath(path)

    def send(self, submit: Callable[[dict[str, Any]], Submitted]) -> Submitted:
        """An error about a file's content gets the file's name."""
        try:
            return submit(dict(self.fields))
        except InputError as error:
            raise error.at(file=self.files.get(error.key[0]) if error.key else None) from None


def _listed(given: Iterable[Any]) -> str | list[Any]:
    """A list, unless it is a file's text, or lines that still have their endings."""
    if isinstance(given, str):
        return given
    items = list(given)
    if items and all(isinstance(it, str) for it in items):
        is_file = all(it.endswith("\n") for it in items[:-1] or items)
        return "".join(items) if is_file else items
    return items
