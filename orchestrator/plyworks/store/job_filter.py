"""Finds jobs by their owner, kind, state and text."""

from collections.abc import Iterator
from typing import NamedTuple

import msgpack

from plyworks.store.scripts import store_scripts
from plyworks_engine.errors import InputError
from plyworks_workers.queue.connection import Redis

_OPEN, _ENDED = ("queued", "running", "paused"), ("done", "failed", "cancelled")
STATES = {**{it: it for it in _OPEN + _ENDED}, "open": " ".join(_OPEN), "ended": " ".join(_ENDED)}

_AT_ONCE = 1_000  # Redis answers nobody else meanwhile, for a few milliseconds.
_LONGEST = 200


class JobFilter(NamedTuple):
    """An empty field lets every job through."""

    owner: str = ""
    kind: str = ""
    state: str = ""
    text: str = ""  # Each of its words must be in the job's ID, kind, owner or title.

    @classmethod
    def read(cls, **given: object) -> "JobFilter":
        """From what a user typed, in any case."""
        fields = {}
        for name, value in given.items():
            text = "" if value is None else value
            if not (isinstance(text, str) and len(text) <= _LONGEST):
                message = f"{name} must be a text of up to {_LONGEST} characters"
                raise InputError(f"{message}, not {value!r:.60}").at(name)
            fields[name] = text.encode(errors="replace").decode().strip().casefold()
        if (state := fields.get("state")) and state not in STATES:
            message = f"unknown state {state!r:.60}: choose from {', '.join(STATES)}"
            raise InputError(message).at("state")
        return cls(**fields)

    def matches(self, redis: Redis, at_once: int = _AT_ONCE) -> Iterator[tuple[str, float]]:
        """The ID and the time of submission of each job, the newest first."""
        scripts, words, before = store_scripts(redis), self.text.split(), "+inf"
        states = STATES.get(self.state, "")
        while True:
            reply = scripts.run("find_jobs", before, at_once, self.owner, self.kind, states)
            reached, *jobs = msgpack.unpackb(reply)
            for job in jobs:
                time, _, text = job.casefold().partition(" ")
                if all(word in text for word in words):
                    yield text.partition(" ")[0], float(time)
            if not reached:
                return
            before = f"({reached}"


EVERY_JOB = JobFilter()
