"""The routes of guest workers. They answer in msgpack, since tasks and inputs hold bytes."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Path, Query, Request, Response

from plyworks.api.callers import Right, needs
from plyworks.api.errors import Refusal
from plyworks.api.site import Site, site_of
from plyworks.store.guests import GuestProxy, GuestWorker, NotHeld
from plyworks.web.guards import read_body
from plyworks.web.guest_messages import GuestEnding, GuestHeartbeat, GuestRead
from plyworks.web.offers import Offers
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guest_results import MOST_RESULT_BYTES
from plyworks_workers.protocol.guests import (
    LONGEST_WAIT_SECONDS,
    MOST_WORKERS,
    MSGPACK,
    RELEASE_HEADER,
    ROUTES,
    TASK_NAME,
    one_line,
)
from plyworks_workers.queue.connection import explaining
from plyworks_workers.queue.leases import TaskName

_THREADS = 4  # Of their own, so that no lease expires behind other people's slow requests.

_Value = TypeVar("_Value")
WorkerId = Annotated[str, Path(pattern="^[0-9a-f]{16}$", description="The worker draws it itself.")]
Task = Annotated[str, Path(pattern=f"^{TASK_NAME}$")]
CpuSeconds = Annotated[float, Query(ge=0, allow_inf_nan=False)]
Wait = Annotated[
    float, Query(ge=0, le=LONGEST_WAIT_SECONDS, description="Seconds to wait for the next task.")
]


class Packed(Response):
    media_type = MSGPACK

    def render(self, content: object) -> bytes:
        return records.pack(content)


router = APIRouter(
    prefix=ROUTES, tags=["guests"], dependencies=[needs(Right.WORK)], default_response_class=Packed
)


class _Guests:
    """What a server keeps for its guests. One that has none keeps nothing."""

    def __init__(self, site: Site) -> None:
        connection = site.access.address.connect()
        self.proxy = GuestProxy(connection)
        self._site = site
        self._offers = Offers(connection, site.stopping)
        self._threads = ThreadPoolExecutor(_THREADS)

    async def call(self, function: Callable[..., _Value], *arguments: object) -> _Value:
        def explained() -> _Value:
            with explaining(self._site.access.address):
                return function(*arguments)

        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, explained)
        except NotHeld as error:
            raise Refusal(409, str(error)) from None

    async def await_offer(self, request: Request, worker: GuestWorker, wait: float) -> Packed:
        def claim_any() -> dict[str, Any] | None:
            name = self.proxy.offered(worker)
            return name and self.proxy.claim(worker, name)

        deadline = time.monotonic() + wait
        with self._offers.awaited_by(worker) as woken:
            while not (offer := await self.call(claim_any)) and not self._site.stopping.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), deadline - time.monotonic())
                if not woken.is_set():
                    break
                woken.clear()
                await self._site.caller(request, afresh=True)  # It may have been revoked meanwhile.
        return Packed(offer)


async def _admit(request: Request, worker_id: str = "") -> tuple[_Guests, GuestWorker]:
    if (release := request.headers.get(RELEASE_HEADER)) != COMPATIBILITY:
        theirs = one_line(release or f"not given in {RELEASE_HEADER}", 40)
        message = f"the guest's version is {theirs} and the server's is {COMPATIBILITY}"
        raise Refusal(426, f"{message}: install the same release on both")
    state, site = request.app.state, site_of(request)
    if not hasattr(state, "guests"):
        state.guests = _Guests(site)
    return state.guests, GuestWorker((await site.caller(request)).name, worker_id)


@router.get("")
async def greet_guest(request: Request) -> Packed:
    """Checks a guest's token and release, and gives its `name`."""
    _, worker = await _admit(request)
    return Packed({"name": worker.guest})


@router.post("/workers/{worker_id}/beat")
async def keep_guest_alive(request: Request, worker_id: WorkerId, beat: GuestHeartbeat) -> Packed:
    """Says whether its task `is_wanted`, and the `presence` of those jobs."""
    guests, worker = await _admit(request, worker_id)
    proxy, facts = guests.proxy, beat.model_dump(exclude={"task", "jobs"})

    def answer() -> dict[str, object]:
        if not proxy.beat(worker, facts):
            raise Refusal(429, f"{worker.guest} has the limit of {MOST_WORKERS} workers already")
        is_wanted = beat.task is not None and proxy.renew(worker, TaskName.parse(beat.task))
        return {"is_wanted": is_wanted, "presence": proxy.presence(beat.jobs)}

    return Packed(await guests.call(answer))


@router.post("/workers/{worker_id}/next")
async def await_guests_task(request: Request, worker_id: WorkerId, wait: Wait = 0) -> Packed:
    """The `name`, `task` and `stall_seconds` of the worker's next task, or nil if none comes."""
    guests, worker = await _admit(request, worker_id)
    return await guests.await_offer(request, worker, wait)


@router.post("/workers/{worker_id}/tasks/{task}/read")
async def read_guests_inputs(
    request: Request, worker_id: WorkerId, task: Task, wanted: GuestRead
) -> Packed:
    """The record under each name, or nil where there is none."""
    guests, worker = await _admit(request, worker_id)
    place = wanted.job, wanted.part, wanted.names
    return Packed(await guests.call(guests.proxy.read, worker, TaskName.parse(task), *place))


@router.post("/workers/{worker_id}/tasks/{task}/result")
async def commit_guests_result(
    request: Request, worker_id: WorkerId, task: Task, cpu_seconds: CpuSeconds = 0, wait: Wait = 0
) -> Packed:
    """Takes the result in msgpack, and then answers as `next` does."""
    guests, worker = await _admit(request, worker_id)
    name = TaskName.parse(task)
    await guests.call(guests.proxy.held, worker, name)  # Only a holder may take the memory.
    body = await read_body(request, MOST_RESULT_BYTES)
    await site_of(request).caller(request, afresh=True)  # A body can take any time to arrive.
    await guests.call(guests.proxy.commit, worker, name, body, cpu_seconds)
    del body
    return await guests.await_offer(request, worker, wait)


@router.post("/workers/{worker_id}/tasks/{task}/give-up")
async def give_guests_task_up(
    request: Request,
    worker_id: WorkerId,
    task: Task,
    ending: GuestEnding,
    cpu_seconds: CpuSeconds = 0,
    wait: Wait = 0,
) -> Packed:
    """Hands the task back, and then answers as `next` does."""
    guests, worker = await _admit(request, worker_id)
    await guests.call(guests.proxy.give_up, worker, TaskName.parse(task), ending.cause, cpu_seconds)
    return await guests.await_offer(request, worker, wait)


@router.post("/workers/{worker_id}/leave")
async def dismiss_guest(request: Request, worker_id: WorkerId, ending: GuestEnding) -> Packed:
    """Removes the worker from the cluster, and hands back any task that it holds."""
    guests, worker = await _admit(request, worker_id)
    await guests.call(guests.proxy.leave, worker, ending.cause)
    return Packed(None)
