"""Guests that sleep in place of searching, and are otherwise real to their server.

Each has its own token and two TLS connections. They write HTTP by hand, since httpx would take more
of this machine than the server does. Their job repeats one search, whose true answer they know.
"""

import asyncio
import json
import secrets
import ssl
import time
from collections.abc import Sequence
from typing import Any

from plyworks_workers.host.pinning import pinned_context
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.host.server_address import ServerAddress
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guests import (
    BEAT_SECONDS,
    LONGEST_WAIT_SECONDS,
    MSGPACK,
    RELEASE_HEADER,
    ROUTES,
)
from plyworks_workers.tournaments.digests import answer_digest


class StandIns:
    def __init__(self, url: str, answer: dict[str, Any], round_trip_seconds: float) -> None:
        self.requests = self.refusals = 0
        self.spells: list[tuple[float, float]] = []  # When each task began, and when it ends.
        self.server, self.round_trip_seconds = ServerAddress.parse(url), round_trip_seconds
        self.trust: ssl.SSLContext = pinned_context(self.server.pin)
        self._answer = answer

    def busy_seconds(self, start: float, end: float) -> float:
        return sum(max(min(until, end) - max(since, start), 0) for since, until in self.spells)

    async def live(self, tokens: Sequence[str], arriving_seconds: float) -> None:
        async with asyncio.TaskGroup() as group:
            for token in tokens:
                worker, held = secrets.token_hex(8), list[str]()
                group.create_task(self._beat(_Connection(self, token, worker), held))
                group.create_task(self._work(_Connection(self, token, worker), held))
                await asyncio.sleep(arriving_seconds / len(tokens))

    async def _beat(self, connection: "_Connection", held: list[str]) -> None:
        facts = {"cores": 8, "games": {"kamisado": "0.2.0", "specdescent": "0.2.0"}}
        while True:
            await connection.post("beat", facts | {"task": held[0] if held else None})
            await asyncio.sleep(BEAT_SECONDS)

    async def _work(self, connection: "_Connection", held: list[str]) -> None:
        waiting = f"wait={LONGEST_WAIT_SECONDS}"
        while True:
            offer = await connection.post(f"next?{waiting}", {})
            while offer:
                held[:], task = [offer["name"]], offer["task"]
                seconds = len(task["searches"]) * self._answer["seconds"]
                self.spells.append((now := time.monotonic(), now + seconds))
                await asyncio.sleep(seconds)
                path = f"tasks/{offer['name']}/result?{waiting}&cpu_seconds={seconds}"
                offer = await connection.post(path, records.pack(self._result(task, seconds)))
            held.clear()

    def _result(self, task: dict[str, Any], seconds: float) -> dict[str, Any]:
        answers = [self._answer | {"number": it["number"]} for it in task["searches"]]
        spent = {"nodes": self._answer["finding"].nodes * len(answers), "seconds": seconds}
        if task.get("repeats"):
            return spent | {"digests": list(map(answer_digest, answers))}
        return spent | {"answers": answers}


class _Connection:
    def __init__(self, crowd: StandIns, token: str, worker: str) -> None:
        self._crowd, self._path = crowd, f"{ROUTES}/workers/{worker}/"
        self._headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\n"
        self._headers += f"{RELEASE_HEADER}: {COMPATIBILITY}\r\n"
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, path: str, body: dict[str, Any] | bytes) -> Any:
        """None if the server refuses."""
        crowd, url = self._crowd, self._crowd.server.url
        kind = MSGPACK if isinstance(body, bytes) else "application/json"
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        head = f"POST {self._path}{path} HTTP/1.1\r\n{self._headers}"
        head += f"Content-Type: {kind}\r\nContent-Length: {len(content)}\r\n\r\n"
        if self._streams is None:
            self._streams = await asyncio.open_connection(url.host, url.port, ssl=crowd.trust)
        reader, writer = self._streams
        await asyncio.sleep(crowd.round_trip_seconds / 2)
        writer.write(head.encode() + content)
        heard = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(heard.partition(b"content-length:")[2].split()[0]))
        await asyncio.sleep(crowd.round_trip_seconds / 2)
        crowd.requests += 1
        if heard.split()[1] == b"200":
            return records.unpack(reply)
        crowd.refusals += 1
        return None
