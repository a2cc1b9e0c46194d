"""Which code a plug-in has, so that an edit is noticed whatever its version number says."""

import re
from collections.abc import Iterable
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from plyworks_engine.system.source_files import content_hash, files_in, with_imports

_NOT_RULES = (".md", ".rst", ".log", ".pyc", ".orig", ".bak", "~", "#")


class PluginCode:
    """A plug-in's files as they are now."""

    def __init__(self, package: str, version: str, modules: Iterable[str]) -> None:
        self._package, self._version = package, version
        self.files = _files_of(package, {re.split("[.:]", it)[0] for it in modules})
        self.hash = self._hash()

    def has_changed(self) -> bool:
        from importlib.metadata import PackageNotFoundError, version

        try:
            return version(self._package) != self._version or self._hash() != self.hash
        except (OSError, PackageNotFoundError):
            return True

    def _hash(self) -> str:
        return sha256(f"{self._version} {content_hash(self.files)}".encode()).hexdigest()[:12]


def _files_of(package: str, modules: set[str]) -> list[Path]:
    """Whole packages, whose code may read any file there, and what they import from beside them."""
    from importlib.metadata import files

    places: list[Path] = []
    for spec in filter(None, map(find_spec, sorted(modules))):
        places += map(Path, spec.submodule_search_locations or [str(spec.origin)])
    places = list(filter(Path.exists, places))
    own = [
        it
        for place in places
        for it in files_in(place)
        if it.parent.name != "page" and not it.name.endswith(_NOT_RULES)
    ]
    beside = {it for place in places for it in place.parent.iterdir()}
    recorded = {it.parts[0] for it in files(package) or ()}
    if any(place.name in recorded for place in places):  # Other people's packages lie there too.
        beside = {it for it in beside if it.name in recorded}
    return with_imports(own, beside.difference(places))
