"""A kind that brings its own task needs nothing but its line in the table."""

import pkgutil

import pytest
import typer
from typer.testing import CliRunner

from plyworks import InputError, kinds
from plyworks.cli import other_kinds
from plyworks.jobs.kind import JobKind, totals
from plyworks.jobs.planner import Planner, Progress
from plyworks.jobs.specification import GameSpecification, option
from plyworks.present.blocks import note
from plyworks.results import Totals
from plyworks.store.jobs import Submission
from plyworks.terminal.options import invocation
from plyworks_workers import tasks
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task


class SquareSpecification(GameSpecification):
    number: int = option("The number to square.", ...)


class SquareResult(Totals):
    square: int | None


class SquarePlanner(Planner):
    def open_task(self, slots):
        if self.ledger.open_tasks or self.save().finished:
            return None
        return self.ledger.open_task({"type": "kind", "kind": "square", **self.ledger.settings})

    def absorb(self, task_id, task, result):
        self.ledger.save_output("square", result["square"])

    def take_apart(self, task):
        return False

    def describe(self, task):
        return str(task["number"])

    def save(self):
        is_done = self.ledger.read_output("square") is not None
        return Progress(int(is_done), 1, is_done)


class SquareKind(JobKind):
    specification = SquareSpecification
    result = SquareResult

    def prepare(self, spec):
        settings = {"variant": spec.where().open_game().variant, "number": spec.number}
        return Submission("square", "a square", 1, settings, {})

    def planner(self):
        return SquarePlanner

    def run_task(self, task, context):
        return {"nodes": 1, "square": task["number"] ** 2}

    def report(self, store, job):
        return {"square": store.read_part(job.id, "output", "square"), **totals(job)}

    def present(self, result):
        return [note(f"It is {result['square']}.")]


@pytest.fixture(autouse=True)
def _listed(monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "square", SquareKind)


def test_its_own_task_runs_and_its_result_is_presented(rig):
    job_id = rig.store.submit(kinds.prepare("square", {"game": "kamisado", "number": 7}), 0, None)
    rig.step()
    lease, task = rig.claim()
    context = TaskContext(RedisTaskStore(rig.redis))
    lease.commit(run_task(task, context, kinds.run_task) | {"seconds": 0.1}, 0)
    rig.step()

    job = rig.store.read(job_id)
    assert job.state == "done"
    assert kinds.present("square", kinds.report(rig.store, job)) == [note("It is 49.")]


def test_it_gets_a_command_with_its_options(cluster, monkeypatch):
    monkeypatch.setattr(invocation, "client", lambda: cluster.client)
    app = typer.Typer(callback=lambda: None)  # Without one, a single command loses its name.
    other_kinds.register(app)

    assert "The number to square." in CliRunner().invoke(app, ["square", "--help"]).output
    arguments = ["square", "kamisado", "--number", "7", "--rules", "no-such-rules"]
    refusal = CliRunner().invoke(app, arguments).exception
    assert isinstance(refusal, InputError) and "no-such-rules" in str(refusal)


def test_it_may_not_have_the_name_of_another_command():
    app = typer.Typer()
    app.command("square")(lambda: None)

    with pytest.raises(ValueError, match="the job kind square has the name of a command"):
        other_kinds.register(app)


def test_the_kinds_name_every_task_type_that_the_workers_have_and_no_other():
    named = {it for load in kinds.KINDS.values() for it in load().task_types}
    assert named == {"kind", *(it.name for it in pkgutil.iter_modules(tasks.__path__))}
