"""What a guest and a server agree on: the routes, the pace, and what a guest may run and read."""

import re
from collections.abc import Mapping
from typing import Any

ROUTES = "/api/guest"
RELEASE_HEADER = "X-Plyworks-Release"  # The guest's `COMPATIBILITY`.
MSGPACK = "application/msgpack"
NOT_YOURS = "conflict"  # The code of a refusal, if the worker does not hold that task.

BEAT_SECONDS = 2.0  # A heartbeat lasts 5 seconds, and a lease 8.
LONGEST_WAIT_SECONDS = 20  # For a task. Proxies cut a silent request off after 30 or 60.

MOST_WORKERS = 256  # Of one token.
MOST_GAMES = 100  # In a heartbeat.
MOST_JOBS = 50  # That one heartbeat asks after.
MOST_NAMES = 1_000  # In one read.
LONGEST_NAME = 200
LONGEST_NOTE = 300

JOB_ID = r"[0-9a-z]{1,60}"
TASK_NAME = rf"{JOB_ID}:[\w.-]{{1,60}}"

_INPUTS_OF_GAMES = re.compile(r"setup|openings:\d+|file:\w+:\d+|(weights|book|bench):.+")
_RECORDS_OF_BOOKS = re.compile(r"p:-?\d+(@\d+)?|roots:\d+(@\d+)?")


def is_for_guests(task: Mapping[str, Any]) -> bool:
    return (task["type"], task.get("mode")) in (("games", None), ("searches", "score"))


def needs_entry(task: Mapping[str, Any], part: str, name: str) -> bool:
    """Whether a task of this type has a use for this entry of its own job."""
    if task.get("weights") and name == f"weights:{task['weights']}":
        return part in ("input", "output")
    if task["type"] != "games":
        return False
    return part == "input" and _INPUTS_OF_GAMES.fullmatch(name) is not None


def needs_book_record(task: Mapping[str, Any], part: str, name: str) -> bool:
    """The same for a book that its job plays from."""
    is_in_book = part in ("input", "output", "history")
    return task["type"] == "games" and is_in_book and _RECORDS_OF_BOOKS.fullmatch(name) is not None


def one_line(text: str, most: int = LONGEST_NOTE) -> str:
    """The other side's text, without anything that a terminal would obey."""
    return "".join(it if it.isprintable() else " " for it in text[:most])
