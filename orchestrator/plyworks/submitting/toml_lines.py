"""Finding the line of a TOML file that a mistake is on."""

import re


def find_line(text: str, key: tuple[str | int, ...]) -> int | None:
    """The line of a key such as ("players", 1, "depth"), or else of the nearest table around it."""
    lines: dict[tuple[str | int, ...], int] = {}
    table: tuple[str | int, ...] = ()
    latest: dict[str, int] = {}  # The index of each list's last table.
    for number, line in enumerate(text.split("\n"), start=1):
        if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", line):
            name, *inner = header[2].split(".")
            if header[1] == "[[" and not inner:
                latest[name] = latest.get(name, -1) + 1
            table = (name, latest[name], *inner) if name in latest else (name, *inner)
            lines.setdefault((name,), number)
            lines.setdefault(table, number)
        elif pair := re.match(r"\s*[\"']?([\w-]+)[\"']?\s*[=.]", line):
            lines.setdefault((*table, pair[1]), number)
    return next((lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in lines), None)
