"""Brings what earlier releases stored in Redis to the present format.

This is the only module that knows older shapes. Every client, orchestrator and worker calls
`migrate` before it touches Redis, so all other code reads one format.

1. One script raises the format's number, which earlier releases refuse, and marks the migration as
   unfinished. It also deposes an earlier leader, should one be frozen.
2. Each job is converted in small steps. A step gives the same result when it is repeated, and the
   job's last step rewrites its settings, whose record then shows that the job is finished.
3. The mark is removed.

There is no lock and no cursor. Whoever finds the mark does the remaining work, and a script drops
any step for a job that another process has finished meanwhile.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from redis import ResponseError

from plyworks.store.health import has_sound_setup
from plyworks.store.jobs import digest_of
from plyworks.store.scripts import for_lua, store_scripts
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import COMPATIBILITY, RELEASE
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.members import Members

Command = tuple[str | bytes, ...]
Step = list[Command]  # Redis applies it whole or not at all.
Record = dict[str, Any]

_UNFINISHED = keys.PREFIX + "migrating"
_JOBS_AT_ONCE = 200
_HEARTBEAT_SECONDS = 6  # A killed orchestrator seems to be alive for five.

# The names and numbers below are those of format 1, and must not follow later changes to the code.
_KINDS_WITH_A_SETUP = ("tournament", "selfplay", "tune")
_CHUNK = 500
_DEFAULT_TASK_NODES = 4_000_000
_SEARCH = "number position seat depth nodes seconds"
_GOAL = "key position winner root"
_ROWS = {  # The lists in tasks and results whose rows had no field names.
    "searches": _SEARCH,
    "answers": "number finding seconds outran",
    "orders": "key position move effort parents children root",
    "goals": _GOAL,
    "uncovered": _GOAL,
    "verdicts": "root values nodes",
    "runs": "first packed",
}

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ClusterError)

_log = logging.getLogger(__name__)


class EarlierReleaseError(ClusterError):
    """An orchestrator of an earlier release still uses the data, so it cannot be converted yet."""


def migrate(redis: Redis) -> None:
    """Returns once Redis holds the present format. If it does already, this costs one read."""
    stored, is_unfinished = redis.mget(keys.FORMAT, _UNFINISHED)
    version = int(stored or 1)
    records.require_known_format(version)
    if version == records.FORMAT and not is_unfinished:
        return
    if version < records.FORMAT:
        _await_earlier_orchestrators(redis)
    if stored is None:
        # No job was ever stored. An unfit Redis stays untouched, and the next check explains it.
        with suppress(ResponseError):
            if has_sound_setup(redis):
                _convert_everything(redis)
    else:
        _log.info("converting the data in Redis to format %d", records.FORMAT)
        _convert_everything(redis)


def migrate_when_free(redis: Redis) -> None:
    """For a part that starts during an upgrade. It waits until the earlier orchestrators stop."""
    while True:
        try:
            return migrate(redis)
        except EarlierReleaseError as error:
            _log.warning("waiting, since %s", error)


def _await_earlier_orchestrators(redis: Redis) -> None:
    """One upgraded client must not take the data away from a cluster that is still running."""
    deadline = time.monotonic() + _HEARTBEAT_SECONDS
    while earlier := [
        it for it in Members(redis).alive() if it.role == "orchestrator" and it.release != RELEASE
    ]:
        if time.monotonic() > deadline:
            raise EarlierReleaseError(
                f"an orchestrator of Plyworks {earlier[0].release} is running on "
                f"{earlier[0].host}, and release {RELEASE} must convert its data: stop or upgrade "
                "every orchestrator first. For a local cluster, run `plyworks down`"
            )
        time.sleep(0.2)


def _convert_everything(redis: Redis) -> None:
    store_scripts(redis).run("begin_migration", records.FORMAT, COMPATIBILITY)
    for job_id, kind, settings in _jobs_to_convert(redis):
        _convert_job(redis, job_id, kind, settings)
    for kind in ("duel", "table"):
        # A Redis with a volatile policy may evict a key that has an expiry.
        with redis.pipeline(transaction=False) as commands:
            for name in redis.zrange(f"{keys.PREFIX}play:{kind}s", 0, -1):
                commands.persist(f"{keys.PREFIX}play:{kind}:{name.decode()}")
            commands.execute()
    redis.delete(_UNFINISHED)


def _convert_job(redis: Redis, job_id: str, kind: str, settings: bytes) -> None:
    """A damaged job fails, if it has not ended. What can be read of its results still opens."""
    scripts, job, failure = store_scripts(redis), _Job(redis, job_id, kind, settings), ""
    last_step: Step = []
    try:
        last_step = job.last_step_without_input()  # It stands if the input is damaged.
        last_step = job.last_step()
        for step in job.steps():
            if not scripts.run("migrate_job", job_id, settings, for_lua(step), ""):
                return
    except _DAMAGE as error:
        _log.warning("job %s is damaged, and cannot be converted: %r", job_id, error)
        failure = "its stored data is damaged, so it cannot go on: submit it again"
    scripts.run("migrate_job", job_id, settings, for_lua(last_step), failure)


def _jobs_to_convert(redis: Redis) -> Iterator[tuple[str, str, bytes]]:
    """By falling rank, so that a deletion skips none. A SCAN would not survive Redis's restart."""
    for end in range(redis.zcard(keys.JOBS), 0, -_JOBS_AT_ONCE):
        job_ids = [
            it.decode() for it in redis.zrange(keys.JOBS, max(end - _JOBS_AT_ONCE, 0), end - 1)
        ]
        with redis.pipeline(transaction=False) as reads:
            for job_id in job_ids:
                reads.hmget(keys.job(job_id), "kind", "settings")
            found = reads.execute()
        for job_id, (kind, settings) in zip(job_ids, found, strict=True):
            if settings and not records.is_current(settings):
                yield job_id, kind.decode(), settings


class _Job:
    """One job of format 1."""

    def __init__(self, redis: Redis, job_id: str, kind: str, settings: bytes) -> None:
        self._redis, self._id, self._kind = redis, job_id, kind
        self._stored_settings = settings

    @cached_property
    def _settings(self) -> Record:
        return dict(records.unpack(self._stored_settings))

    def steps(self) -> Iterator[Step]:
        """All but the last. The results come first, so that a damaged task cannot hide them."""
        if self._kind == "analyse":
            yield from self._outputs_by_chunk()
            yield from self._shared_searches()
        for part in ("tasks", "halted"):
            # The first release's task IDs are plain numbers. The second's tasks have not changed.
            for task_id in filter(str.isdigit, self._names(part)):
                yield self._task(part, task_id)

    def _task(self, part: str, old_id: str) -> Step:
        """It gets a new ID, so that an earlier worker that still runs it cannot store a result."""
        new_id, lease = f"{old_id}-0", f"{self._id}:{old_id}"
        task, step = self._read(part, old_id), []
        if task and "split" not in task:  # A team takes over from the tasks of a split search.
            task = _with_names(task)
            if task["type"] == "searches":
                task |= {"job": self._id, "lines": 1, "is_awaited": False}
            step.append(self._write(part, new_id, task))
            if stored := self._redis.hget(self._key("results"), old_id):
                milliseconds, _, record = stored.partition(b" ")
                result = milliseconds + b" " + records.pack(_with_names(records.unpack(record)))
                step.append(("HSET", self._key("results"), new_id, result))
        step += [("HDEL", self._key(it), old_id) for it in (part, "results", "attempts")]
        step += [("HDEL", keys.PREFIX + it, lease) for it in ("holders", "causes")]
        return [*step, ("ZREM", keys.PREFIX + "leases", lease)]

    def _shared_searches(self) -> Iterator[Step]:
        """The first release split a long search into a tree. What it had found is kept."""
        for name in self._names("plan"):
            split = name.startswith("split:") and self._read("plan", name)
            if split and "strategy" in split:
                shared = {
                    "search": _named(_SEARCH, split["search"]),
                    "finding": split["strategy"][1]["finding"],
                    "nodes": split["spent"]["nodes"],
                    "seconds": split["spent"]["seconds"],
                    "heard": split["spent"]["latest_commit"],
                }
                yield [self._write("plan", name, shared)]

    def _outputs_by_chunk(self) -> Iterator[Step]:
        """The first release let one output hold the searches of several chunks."""
        if self._redis.hexists(self._key("output"), "by chunk"):
            return
        for start in range(0, self._settings["searches"], _CHUNK):
            names = list(map(str, range(start, start + _CHUNK)))
            for record in filter(None, self._redis.hmget(self._key("output"), names)):
                chunks = defaultdict(list)
                for found in records.unpack(record):
                    chunks[found[0] // _CHUNK].append(found)
                if len(chunks) > 1:  # The first part replaces the whole, so it is written last.
                    yield [
                        self._write("output", str(it[0][0]), it) for it in reversed(chunks.values())
                    ]

    def last_step(self) -> Step:
        """It depends only on the settings and the input, which no other step changes."""
        settings = self._settings
        step: Step = []
        setup = self._read("input", "setup") if self._kind in _KINDS_WITH_A_SETUP else None
        if self._kind != "replay":
            settings.setdefault("fingerprint", None)
            if "options" not in settings:
                settings["options"] = self._analysis_options() if self._kind == "analyse" else {}
        if self._redis.hget(self._key(), "key"):
            step.append(("HSET", self._key(), "digest", self._digest(setup)))
        if self._kind == "analyse":
            step.append(("HDEL", self._key("output"), "by chunk"))
        if self._kind == "train":
            settings["has_closing_match"] = settings["fingerprint"] is not None
        if setup:
            settings.setdefault("programs", [])
            step.append(self._write("input", "setup", _setup_as_it_began(setup)))
        return [*step, self._write("", "settings", settings)]

    def last_step_without_input(self) -> Step:
        nothing_known: Record = {"fingerprint": None, "options": {}, "programs": []}
        return [self._write("", "settings", nothing_known | self._settings)]

    def _analysis_options(self) -> Record:
        """The first release kept no options. Its limits are in its searches, and stay there."""
        settings, first_entry = self._settings, self._read("input", "entries:0")[0]
        given = {name: settings[name] for name in ("fresh", "review")}
        given |= {name: settings["mode"] == name for name in ("prove", "solve")}
        given["all_moves"] = first_entry[5] is not None
        if settings["task_nodes"] != _DEFAULT_TASK_NODES:
            given["task_nodes"] = settings["task_nodes"]
        return {name: value for name, value in given.items() if value}

    def _digest(self, setup: Record | None) -> str:
        """That of the same job if it were submitted today, so that its key still finds it."""
        settings = self._settings | ({"has_closing_match": True} if self._kind == "train" else {})
        if self._kind == "book":
            settings["build"] = _build_as_of_today(settings)

        def inputs() -> Iterator[tuple[str, bytes]]:
            for name in sorted(self._names("input")):
                if setup and name == "setup":
                    yield name, records.pack(_setup_as_of_today(setup))
                elif name.startswith("entries:"):  # Today's end with a field for proof searches.
                    entries = self._read("input", name) or ()
                    yield name, records.pack([[*it, False][:8] for it in entries])
                else:
                    yield name, self._redis.hget(self._key("input"), name) or b""

        return digest_of(self._kind, settings, inputs())

    def _key(self, part: str = "") -> str:
        return keys.job(self._id, part)

    def _names(self, part: str) -> list[str]:
        return [name.decode() for name in self._redis.hkeys(self._key(part))]

    def _read(self, part: str, name: str) -> Any:
        record = self._redis.hget(self._key(part), name)
        return record and records.unpack(record)

    def _write(self, part: str, name: str, value: object) -> Command:
        return "HSET", self._key(part), name, records.pack(value)


def _named(names: str, row: list[Any] | Record) -> Record:
    """The second release ran the first one's tasks, and named the rows of their results."""
    return row if isinstance(row, dict) else dict(zip(names.split(), row, strict=False))


def _with_names(stored: Record) -> Record:
    """A task or a result of the first release."""
    named = {key: [_named(_ROWS[key], it) for it in stored[key]] for key in _ROWS if key in stored}
    if "orders" in stored:
        return stored | named | {"budget": _named("nodes depth proof_nodes", stored["budget"])}
    return stored | named


def _setup_as_it_began(setup: Record) -> Record:
    """A job keeps its way of drawing openings and seeds, so that all its games belong together."""
    ways = ("seeds_by_table", "distinct_openings", "fair_for_three", "pi2c_setups")
    setup = dict.fromkeys(ways, False) | setup
    if not setup.pop("sandboxes", False):  # Shipped bots had none by default.
        players = setup["players"]
        setup["players"] = [{"sandbox": False} | it if "source" in it else it for it in players]
    return setup


def _build_as_of_today(settings: Record) -> Record:
    """A new book that is given no limit now searches each position once."""
    limits = {"nodes", "depth", "prove", "solve"} & settings.get("options", {}).keys()
    is_default = not (limits or settings["base_positions"] or settings["type"] == "proof")
    return {**settings["build"], "position_nodes": 10_000 if is_default else None}


def _setup_as_of_today(setup: Record) -> Record:
    """A digest depends on the order of the keys too."""
    has_pi2c = any(it.get("protocol") == "pi2c" for it in setup["players"])
    terms = {key: it for key, it in setup.items() if key in ("adjudication", "log", "scale_clocks")}
    names = "schedule tables players armies seed listed_openings random_plies target keeps_scores"
    return {
        **terms,
        **{key: setup[key] for key in names.split()},
        "seeds_by_table": len(setup["tables"]) > 1,
        "distinct_openings": True,
        "fair_for_three": setup["schedule"][0] == 3 and setup["random_plies"] > 0,
        "pi2c_setups": has_pi2c and not setup["listed_openings"],
        **({"tuning": setup["tuning"]} if "tuning" in setup else {}),
    }
