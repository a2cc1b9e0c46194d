"""Everything that a client can ask of a cluster, in JSON documents, straight from Redis."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from plyworks import kinds
from plyworks.cluster.access import Access
from plyworks.cluster.approving import approve_bots, stored_players
from plyworks.cluster.disk import Reserve
from plyworks.gateway.caller import DIRECT, Caller, Right, passes
from plyworks.gateway.gateway import WATCH_SECONDS, Action, Gateway, ResultWanted
from plyworks.inputs.book_names import BookUse, books_named_in, read_book_name
from plyworks.records.streams import json_pieces
from plyworks.store.books import Shelf, has_its_books, unknown_book
from plyworks.store.documents import Document, cluster_document, find_obstacle, job_document
from plyworks.store.errors import UnknownBookError
from plyworks.store.job_filter import EVERY_JOB, JobFilter
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore, Submission
from plyworks.store.settings import check_settings
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records

if TYPE_CHECKING:
    from plyworks.gateway.user_service import UserService
    from plyworks.jobs.specification import Queueing

_PRIVATE_DOWNLOADS = ("logs.jsonl",)  # A bot may print anything.
_KEPT = "specification"
_LARGEST_KEPT = 2**20  # Bytes.


class Service(Gateway):
    _far_end = "Redis"

    def __init__(
        self, access: Access, user: Callable[[], str] = str, caller: Caller = DIRECT
    ) -> None:
        """`user` gives the ID of whoever asks. It is called only once the cluster is there."""
        self.access = access
        self.caller = caller
        self._user = user

    @contextmanager
    def store(self, may_start: bool = True) -> Iterator[JobStore]:
        with self.access.store(may_start) as store:
            yield JobStore(store.redis, self._user(), self.caller.name, self.access.approvals)

    def submit(self, specification: Mapping[str, Any], keep: bool = False) -> str:
        """Checks the whole job before it touches the cluster. `keep` stores it as it was given."""
        queueing, fields = _queueing(specification)

        def prepare(given: Mapping[str, Any]) -> Submission:
            own = dict(given)
            submission = kinds.prepare(own.pop("kind", None), own)
            self._approve(submission)
            if keep and queueing.key is None:  # A key's job must be the same by every way in.
                _keep(specification, submission)
            return submission

        if uses := books_named_in(fields):
            return self._submit_with_books(fields, uses, prepare, queueing)
        return self._enqueue(prepare(fields), queueing)

    def extend(self, job_id: str, extension: Mapping[str, Any]) -> str:
        queueing, fields = _queueing(extension)
        with self.store() as store:
            job = self.own_job(store, job_id)
            if "guests" not in queueing.model_fields_set:  # What was kept from guests stays so.
                queueing = queueing.model_copy(update={"guests": job.takes_guests})

            def prepare(given: Mapping[str, Any]) -> Submission:
                submission = kinds.extend(store, job, given)
                self._approve(submission, len(given.get("add") or ()))  # The rest came from Redis.
                submission.inputs.pop(_KEPT, None)  # That was the other job's.
                return submission

            if (uses := books_named_in(fields)) or "books" in job.settings:
                return self._submit_with_books(fields, uses, prepare, queueing)
            return self._enqueue(prepare(fields), queueing)

    def own_job(self, store: JobStore, job_id: str) -> JobRecord:
        """The job, if the caller may act on it."""
        job = store.read(job_id)
        self.require_owner(job)
        return job

    def require_owner(self, job: JobRecord) -> None:
        thing = f"the book {job.name!r}" if job.name else f"job {job.id}"
        self.caller.require_owner(job.owner, thing)

    def job(self, job_id: str, result: ResultWanted, part: slice | None = None) -> Document:
        with self.store() as store:
            return self._with_result(store, job_id, result, part=part)

    def job_json(
        self, job_id: str, result: ResultWanted, part: slice | None = None
    ) -> Generator[bytes, None, None]:
        with self.store() as store:
            document = self._with_result(store, job_id, result, part=part, is_lazy=True)
            yield from json_pieces(document)

    def specification(self, job_id: str) -> Document | None:
        with self.store() as store:
            kept: Document | None = store.read_part(store.read(job_id).id, "input", _KEPT)
        return kept

    def downloads(self, job_id: str) -> dict[str, str]:
        """The media type of each of the job's downloads."""
        with self.store() as store:
            return self.downloads_of(store.read(job_id))

    def downloads_of(self, job: JobRecord) -> dict[str, str]:
        hidden = () if self.caller.may(Right.INSPECT) else _PRIVATE_DOWNLOADS
        return {
            name: it.media_type
            for name, it in kinds.find(job.kind).downloads().items()
            if it.is_offered(job) and name not in hidden
        }

    def download(
        self, job_id: str, name: str, options: Mapping[str, str]
    ) -> Generator[bytes, None, None]:
        if name in _PRIVATE_DOWNLOADS:
            self.caller.require(Right.INSPECT)
        with self.store() as store:
            job = store.read(job_id)
            yield from kinds.find_download(job, name).produce(store, job, options)

    def control(self, job_id: str, action: Action) -> Document:
        with self.store() as store:
            job = store.read(job_id)
            self.require_control(store, job, action)
            store.control(job.id, action)
            return self._document(store, store.read(job.id))

    def controls(self, store: JobStore, job: JobRecord) -> list[Action]:
        """Those that would change the job, and that the caller may use."""
        useful: list[Action] = []
        if job.state not in ENDED_STATES:
            useful = ["resume" if job.state == "paused" else "pause", "cancel"]
        elif job.state != "done" and job.is_resumable and has_its_books(store, job):
            useful = ["resume"]
        return [it for it in useful if passes(self.require_control, store, job, it)]

    def require_control(self, store: JobStore, job: JobRecord, action: Action) -> None:
        self.require_owner(job)
        if _reopens(job, action):
            self._require_right_to_run(store, job)

    def delete(self, job_id: str) -> None:
        with self.store() as store:
            job = store.read(job_id)
            self.require_deletable(job)
            self._delete(store, job)

    def require_deletable(self, job: JobRecord) -> None:
        self.require_owner(job)
        if job.league:
            raise InputError(
                f"job {job.id} holds games and builds of the league {job.league!r}, and is "
                f"kept: `plyworks league drop {job.league}` removes the league with its jobs"
            )
        if job.name:
            raise InputError(
                f"job {job.id} holds the standing book {job.name!r}, and is kept: `plyworks "
                f"book drop {job.name}` removes both"
            )

    def jobs(self, limit: int, skip: int = 0, wanted: JobFilter = EVERY_JOB) -> list[Document]:
        wanted = _of_a_known_kind(wanted)
        with self.store() as store:
            obstacle = self._obstacle(store)
            return [job_document(job, obstacle) for job in store.newest(limit, skip, wanted)]

    def page(self, limit: int, skip: int, cursor: str | None, wanted: JobFilter) -> Document:
        with self.store() as store:
            page = store.page(limit, skip, cursor, _of_a_known_kind(wanted))
            obstacle = self._obstacle(store)
            controls = {job.id: self.controls(store, job) for job in page.jobs}
        listed = [job_document(job, obstacle) for job in page.jobs]
        return {"jobs": listed, "total": page.total, "next": page.next_cursor, "controls": controls}

    def cluster(self) -> Document:
        with self.store(may_start=False) as store:
            document = cluster_document(store, self.access.address)
        layout = self.access.local.layout() if self.access.local else None
        return document | {"backend": layout.backend} if layout else document

    def configure(self, changes: dict[str, int], delete_jobs: bool = False) -> dict[str, int]:
        check_settings(changes)
        with self.store() as store:
            return store.configure(changes, delete_jobs)

    def books(self) -> list[Document]:
        from plyworks.kinds.book.keeping import describe

        if self._has_never_run():
            return []
        with self.store() as store:
            shelf = Shelf(store)
            return [dict(describe(store, it)) for it in map(shelf.named, shelf.names()) if it]

    def keep_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        from plyworks.jobs.specification import Queueing
        from plyworks.kinds.book import keeping

        name, given = keeping.read_own_name(name), _given(fields)
        try:
            with self._book(name) as (store, job):
                self.require_owner(job)
                self._require_right_to_run(store, job)
                keeping.keep_again(store, job, given)
        except UnknownBookError:
            self._approve(submission := keeping.prepare(name, given))
            self._enqueue(submission, Queueing.check({}))
        with self._book(name) as (store, job):
            return dict(keeping.describe(store, job))

    def book_job(self, name: str) -> Document:
        with self._book(name) as (store, job):
            return self._document(store, job)

    def book_info(self, name: str) -> Document:
        from plyworks.kinds.book.keeping import describe

        with self._book(name) as (store, job):
            standing = {"standing": describe(store, job)} if job.name else {}
            return kinds.report(store, job) | standing

    def probe_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        from plyworks.kinds.analysis.known import known_of
        from plyworks.kinds.book import asking
        from plyworks_engine.api.match_position import round_of

        with self._book(name) as (store, job):
            found, position = asking.probe(store, job, _given(fields))
            # A proof is of a single round, and says nothing of a match's points.
            is_open = position.outcome is None and round_of(position) is position
            known = is_open and known_of(store.redis, position, not found["proved"])
        return found | {"known": known} if known else found

    def queue_in_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        from plyworks.kinds.book import asking

        with self._book(name) as (store, job):
            self.require_owner(job)
            self._require_right_to_run(store, job)
            return dict(asking.queue(store, job, _given(fields)))

    def drop_book(self, name: str) -> None:
        with self._book(name) as (store, job):
            self.require_owner(job)
            if not job.name:
                raise InputError(
                    f"job {job.id} is not a standing book: `plyworks delete {job.id}` removes it"
                )
            self._delete(store, job)

    def users(self) -> list[Document]:
        with self._users() as users:
            return users.listed()

    def add_user(self, fields: Mapping[str, Any]) -> Document:
        with self._users() as users:
            return users.add(fields)

    def change_user(self, name: str, fields: Mapping[str, Any]) -> Document:
        with self._users() as users:
            return users.change(name, fields)

    def replace_token(self, name: str) -> Document:
        with self._users() as users:
            return users.replace_token(name)

    def revoke_user(self, name: str, fields: Mapping[str, Any]) -> Document:
        with self._users() as users:
            return users.revoke(name, fields)

    @contextmanager
    def _users(self) -> Iterator["UserService"]:
        from plyworks.gateway.user_service import UserService

        with self.store() as store:
            yield UserService(store, self.caller)

    def _approve(self, submission: Submission, newest: int | None = None) -> None:
        """Its bots may then run on this machine, also once others can write to its Redis."""
        if self.caller.may_ship_code or not self.caller.name:
            approve_bots(self.access.approvals, submission, newest)

    def _require_right_to_run(self, store: JobStore, job: JobRecord) -> None:
        """Giving a job more work runs its shipped code again."""
        if any("source" in it for it in stored_players(store, job)):
            self.caller.require_code_right("running a bot's own code")

    def _obstacle(self, store: JobStore) -> str | None:
        """Its cause may name hosts and addresses."""
        obstacle = find_obstacle(store, self.access.address)
        is_withheld = obstacle and not self.caller.may(Right.INSPECT)
        return "the cluster cannot run jobs just now" if is_withheld else obstacle

    @contextmanager
    def _book(self, name: str) -> Iterator[tuple[JobStore, JobRecord]]:
        if self._has_never_run():
            raise unknown_book(read_book_name(name))
        with self.store() as store:
            yield store, Shelf(store).find(name)

    def _has_never_run(self) -> bool:
        """Then it has no books, and a mistyped file name need not start it."""
        return self.access.local is not None and not self.access.local.home.redis_data.exists()

    def _submit_with_books(
        self,
        fields: Mapping[str, Any],
        uses: list[BookUse],
        prepare: Callable[[Mapping[str, Any]], Submission],
        queueing: "Queueing",
    ) -> str:
        from plyworks.gateway.named_books import neither_file_nor_book, prepare_with_books

        if self._has_never_run():
            raise neither_file_nor_book(uses[0], unknown_book(uses[0].name))
        with self.store() as store, store.new_id() as job_id:
            submission = prepare_with_books(store, job_id, fields, uses, prepare)
            return self._enqueue(submission, queueing, job_id)

    def _enqueue(
        self, submission: Submission, queueing: "Queueing", job_id: str | None = None
    ) -> str:
        self._note_listed_bots(submission)
        with self.store() as store:
            store.require_fit(self.access.address)
            kinds.admit(store, submission)
            if submission.kind == "league":  # Only now has it its players, the others from Redis.
                self._note_listed_bots(submission)
                self._approve(submission, len(submission.settings["league"]["brought"]))
            return store.submit(
                submission, queueing.priority, queueing.key, job_id, queueing.guests
            )

    def _delete(self, store: JobStore, job: JobRecord) -> None:
        if self.access.local:
            Reserve(self.access.local.home, store.redis).release_if_needed()
        store.delete(job.id)

    def _note_listed_bots(self, submission: Submission) -> None:
        if self.access.local:
            path = self.access.local.home.path / "bots.toml"
            kinds.find(submission.kind).note_listed_bots(submission, path)

    def _watch_while_connected(self, job_id: str) -> Iterator[Document]:
        with self.store(may_start=False) as store:
            for job in store.follow(job_id, WATCH_SECONDS):
                document = self._document(store, job)
                if document["note"] and self.access.local:  # Elsewhere, a sound host may join.
                    self.access.local.require_parts_can_start(store.redis)
                yield document

    def _with_result(
        self,
        store: JobStore,
        job_id: str,
        result: ResultWanted,
        part: slice | None,
        is_lazy: bool = False,
    ) -> Document:
        job = store.read(job_id)
        wanted = result == "so far" or (result == "if ended" and job.state in ENDED_STATES)
        found = kinds.report(store, job, part, is_lazy) if wanted else None
        return self._document(store, job, found)

    def _document(
        self, store: JobStore, job: JobRecord, result: Document | None = None
    ) -> Document:
        has_ended = job.state in ENDED_STATES
        obstacle = None if has_ended else self._obstacle(store)
        return job_document(job, obstacle, result)


def _reopens(job: JobRecord, action: Action) -> bool:
    if job.name and job.state == "done":  # Pausing a finished standing book opens it too.
        return action != "cancel"
    return action == "resume" and job.state in ("failed", "cancelled")


def _of_a_known_kind(wanted: JobFilter) -> JobFilter:
    kind = "analyse" if wanted.kind == "analyze" else wanted.kind
    if kind and kind not in kinds.KINDS:
        message = f"unknown job kind {kind!r:.60}: choose from {', '.join(kinds.KINDS)}"
        raise InputError(message).at("kind")
    return wanted._replace(kind=kind)


def _keep(specification: Mapping[str, Any], submission: Submission) -> None:
    record = records.pack(specification)
    if len(record) <= _LARGEST_KEPT:
        submission.inputs[_KEPT] = record


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _queueing(given: Mapping[str, Any]) -> tuple["Queueing", dict[str, Any]]:
    """A job's place in the queue, and its other fields."""
    from plyworks.jobs.specification import Queueing

    fields = _given(given)
    own = {name: fields.pop(name) for name in Queueing.model_fields if name in fields}
    return Queueing.check(own), fields
