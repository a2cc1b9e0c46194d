"""Runs jobs through the real `JobRun` and Redis, with stand-ins as the hosts and the guests."""

import secrets
import time
from collections import Counter
from random import Random

from plyworks import kinds
from plyworks.jobs.planner import done_in
from plyworks.scheduler.guest_checks import Convicted, GuestChecks
from plyworks.scheduler.job_run import JobRun
from plyworks.store.jobs import ENDED_STATES, JobStore
from plyworks.store.ledger import Ledger
from plyworks.store.scripts import Fence, store_scripts
from plyworks.submitting.tournament_file import submit_tournament
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.guest_results import read_result
from plyworks_workers.queue.leases import Lease, TaskName
from plyworks_workers.queue.scripts import Scripts
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from plyworks_workers.tournaments.stored import pack_run, scorers_of, unpack_run


def honest(task, result):
    return result


def with_first_game(change):
    """A guest that sends `change(game, task)` for a task's first game."""

    def forge(task, result):
        if "runs" not in result:
            return result
        first, *others = result["runs"]
        game, *games = unpack_run(first["packed"])
        forged = first | {"packed": pack_run([change(game, task), *games])}
        return result | {"runs": [forged, *others]}

    return forge


def with_extras(**extras):
    return with_first_game(lambda game, _: game._replace(extras=game.extras | extras))


def with_first_finding(change):
    def forge(task, result):
        if "answers" not in result:
            return result
        first, *others = result["answers"]
        return result | {"answers": [first | {"finding": change(first["finding"])}, *others]}

    return forge


@with_first_game
def flipped_result(game, task):
    return game._replace(scorers=2 if game.scorers == 1 else 1)


@with_first_game
def another_game(game, task):
    """It is legal from the right opening to its end, so no referee can tell."""
    moves, random = game.moves.split()[: game.opening_plies], Random(game.moves)
    position = open_game(Variant(*task["variant"])).parse_position(game.start)
    for move in moves:
        position = position.after(move)
    while (outcome := position.outcome) is None:
        moves.append(random.choice(position.legal_moves()))
        position = position.after(moves[-1])
    column = [None] * game.opening_plies + [1] * (len(moves) - game.opening_plies)
    return game._replace(
        moves=" ".join(moves),
        scorers=scorers_of(outcome.winner, outcome.drawn_seats),
        reason=outcome.reason,
        extras=game.extras
        | dict.fromkeys(game.extras.keys() & {"scores", "depths", "nodes"}, column),
    )


@with_first_game
def changed_score(game, task):
    scores = list(game.extras["scores"])
    scores[game.opening_plies] = 1 if scores[game.opening_plies] == 0 else 0
    return game._replace(extras=game.extras | {"scores": scores})


@with_first_finding
def changed_answer(finding):
    """It leaves a forced result alone, since a host confirms each of those."""
    return finding if finding.proved else finding._replace(score=1 if finding.score == 0 else 0)


class StandIns:
    """Its workers report fixed times, so that tasks are cut alike on any machine."""

    def __init__(self, redis):
        self.redis, self.store = redis, JobStore(redis)
        self.item_seconds, self.check_seconds = 0.6, 0.0
        self.cpu = Counter()  # Real seconds, by what they were spent on.
        self.items = Counter()  # The same for games and searches that were not inherited.
        self._context = TaskContext(RedisTaskStore(redis))
        epoch = secrets.token_hex(8)
        assert store_scripts(redis).run("lead", "rig", epoch, 0, 600_000, COMPATIBILITY, "")
        self.fence = Fence(redis, epoch)

    def submit(self, fields, **options):
        fields = dict(fields)
        if any(it.keys() & {"source", "book"} for it in fields.get("players", ())):
            del fields["kind"]
            fields = submit_tournament(dict, fields)
        submission = kinds.prepare(fields.pop("kind"), fields)
        return self.store.submit(submission, 0, None, **options)

    def load(self, job_id):
        return JobRun(self.store, self.store.read(job_id), 0)

    def compute(self, task, job_id):
        self._context.prepare(task["variant"][0])
        self._context.task_name = f"{job_id}:0"
        return run_task(records.unpack(records.pack(task)), self._context)

    def perform(self, run, task_id, conduct=honest):
        """Stores the job's step, runs the task, and lets the job hear of it."""
        run.store(self.fence)
        task, started = run.ledger.open_tasks[task_id], time.process_time()
        result = self.compute(task, run.id)
        purpose = purpose_of(task)
        self.cpu[purpose] += time.process_time() - started
        self.items[purpose] += done_in(result) - result.get("inherited", 0)
        is_check = purpose in ("examining", "confirming")
        seconds = self.check_seconds if is_check else self.item_seconds * done_in(result)
        result = result | {"seconds": seconds}
        if "guest" in task:
            result = read_result(task, records.pack(conduct(task, result)))
        self.commit(run, task_id, result)

    def commit(self, run, task_id, result):
        Lease(Scripts(self.redis), TaskName(run.id, task_id), "stand-in").commit(result, 0)
        run.absorb_results()

    def finish(self, job_id, guests=None, seed=0, crashes=0.05, until=lambda run: False):
        """`guests` gives each one's conduct. Tasks end in any order, and orchestrators die."""
        random, guests, run = Random(seed), guests or {}, None
        while self.store.read(job_id).state not in ENDED_STATES:
            if run is None or random.random() < crashes:
                run = self.load(job_id)
                run.absorb_results()
            else:
                self._step(run, guests, random)
            if random.random() < crashes:  # What it has not stored is lost.
                run = None
            elif run.store(self.fence) and until(run):
                break
        return self.store.read(job_id)

    def _step(self, run, guests, random):
        if run.is_replacing:
            run.absorb_results()
        if not run.at_hosts:
            run.open_task(1)
        busy = {run.ledger.open_tasks[it]["guest"] for it in run.at_guests}
        for guest in sorted(guests.keys() - busy):
            run.open_guest_task(guest, 1 + len(guests))
        if tasks := sorted(run.ledger.open_tasks, key=lambda it: int(it.partition("-")[0])):
            task_id = random.choice(tasks)
            guest = run.ledger.open_tasks[task_id].get("guest")
            if guest and (guest not in guests or random.random() < 0.05):
                run.take_back(task_id)
            else:
                self.perform(run, task_id, guests.get(guest))


def purpose_of(task):
    if task["type"] == "check":
        return "examining"
    if "repeats" in task:
        return "confirming" if task["is_doubtful"] else "repeating"
    return "guests" if "guest" in task else "hosts"


def tasks_until_caught(stand_ins, fields, cheat, runs, most=200, seed=0):
    """For each run, in how many tasks a guest that falsifies one in ten is caught, or None.

    The checks are the real ones, on a few real tasks. What a host has computed is remembered.
    """
    run = stand_ins.load(stand_ins.submit(fields))
    stand_ins.perform(run, run.open_task(1))
    tasks = [run.ledger.open_tasks[run.open_guest_task("eve", 2)] for _ in range(6)]
    known = {}

    def computed(task):
        if (key := records.pack(task | {"checks": ""})) not in known:
            known[key] = stand_ins.compute(task, run.id) | {"seconds": 1.0}
        return known[key]

    sent = [(it, computed(it), cheat(it, computed(it))) for it in tasks]
    # Otherwise it would lie less often than it is meant to.
    sent = [it for it in sent if cheat is honest or it[1] != it[2]]
    random, ledger = Random(seed), Ledger(stand_ins.store, stand_ins.store.read(run.id))

    def caught_at():
        checks = GuestChecks(ledger, {})
        checks.random = random
        for number in range(1, most + 1):
            task, true, false = random.choice(sent)
            checks.hold("task", task, false if random.random() < 0.1 else true)
            verdicts = []
            while task_id := checks.open_for_a_host(100):
                check = ledger.open_tasks[task_id]
                ledger.close_task(task_id)
                verdicts += checks.absorb(check, computed(check))
            ledger.discard_changes()
            if any(isinstance(it, Convicted) for it in verdicts):
                return number
        return None

    return [caught_at() for _ in range(runs)]
