"""Builds, opens and damages books."""

import shutil
import sqlite3
from contextlib import closing

from plyworks import kinds
from plyworks.books.contents import Contents
from plyworks.books.verification import verify
from plyworks.submitting.book import book_request
from plyworks_engine.api.game import Variant
from plyworks_workers.books.file import Book
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from tests.jobs.rig import Rig

RULE_SETS = ("ladder", "official")
LOST_FOR_SEAT_2 = (
    "g1g7 h8h5 d1d5"  # Under the ladder rules, with a proof of a hundred or so entries.
)


def build(cluster, path, game, **options):
    job = cluster.client.submit(book_request(game, **options).fields)
    result = job.result(timeout=500)
    job.save_book(path)
    return result


def verdict_of(path):
    with Book.open(path) as book:
        return verify(book)


def probe(path, moves=""):
    with Book.open(path) as book:
        return book.probe(reach(book.default_start(), moves))


def reach(position, moves):
    for move in moves.split() if isinstance(moves, str) else moves:
        position = position.after(position.parse_move(move))
    return position


def read(path):
    with Book.open(path) as book:
        return Contents.read(book)


def edited(path, folder, sql, *parameters):
    """A copy of the book after one statement, which must change something."""
    copy = shutil.copy(path, folder / "edited.book")
    with closing(sqlite3.connect(copy)) as database, database:
        assert database.execute(sql, parameters).rowcount != 0
    return copy


class BookRig(Rig):
    """Runs book jobs through the real scheduler and tasks, one step at a time."""

    def __init__(self, redis):
        super().__init__(redis)
        self._context = TaskContext(RedisTaskStore(redis))

    def start(self, game, **options):
        fields = book_request(game, **options).fields
        fields = {name: it for name, it in fields.items() if it is not None and name != "kind"}
        job_id = self.store.submit(kinds.prepare("book", fields), 0, None)
        self.step()
        return job_id

    def commit(self, lease, task, seconds=0.01):
        self._context.prepare(Variant(*task["variant"]).game)
        self._context.task_name = str(lease.name)
        return lease.commit(run_task(task, self._context) | {"seconds": seconds}, 0.001)

    def book_file(self, job_id):
        job = self.store.read(job_id)
        return b"".join(kinds.find_download(job, "book.sqlite").produce(self.store, job, {}))

    def book(self, job_id):
        return Book.from_bytes(self.book_file(job_id))

    def result(self, job_id):
        return kinds.report(self.store, self.store.read(job_id))

    def build(self, game, **options):
        job_id = self.start(game, **options)
        self.drain()
        job = self.store.read(job_id)
        assert job.state == "done", job.error
        return self.book(job_id)
