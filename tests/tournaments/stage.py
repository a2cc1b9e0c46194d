"""Plays jobs of games through the real scheduler and Redis, with the test as the workers."""

from collections import Counter
from random import Random

import pytest

from plyworks import kinds
from plyworks.records.documents import line_of
from plyworks.records.streams import parse_pieces
from plyworks_engine.api.game import Variant
from plyworks_engine.games import loaded_code, open_game
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.queue.members import Members
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import run_task
from tests.jobs.rig import Rig


def engines(*depths):
    return [{"name": f"depth {depth}", "depth": depth} for depth in depths]


def movers(count):
    return [{"name": f"random {number}", "random": True} for number in range(count)]


def tournament(**fields):
    game = {"game": "kamisado", "rules": "official"} if "game" not in fields else {}
    return {"kind": "tournament", **game, "pairs": 3, "players": engines(1, 2), **fields}


class Stage(Rig):
    def __init__(self, redis):
        self._games = {"chess"}
        super().__init__(redis, slots=4)
        self._context = TaskContext(RedisTaskStore(redis))

    def step(self):
        # Timed games wait for a worker's core, and chess or a plug-in for a worker that has it.
        code = {it: loaded_code(it) for it in self._games}
        Members(self.redis).heartbeat("stage", "worker", game_code=code)
        super().step()

    def enter(self, specification):
        fields = dict(specification)
        submission = kinds.prepare(fields.pop("kind"), fields)
        self._games.add(fields.get("game", "chess"))
        kinds.admit(self.store, submission)
        job_id = self.store.submit(submission, 0, None)
        self.step()
        return job_id

    def play(self, specification, chaos=None):
        """With a seed for `chaos`, tasks come in any order, end early, crash and lose leaders."""
        return self.finish(self.enter(specification), chaos)

    def finish(self, job_id, chaos=None):
        random = chaos and Random(chaos)
        while self.store.read(job_id).state in ("queued", "running"):
            messages = self.mailbox.messages
            if not messages:
                self.lead()
            elif not random:
                self.perform(messages.pop(0))
            elif random.random() < 0.15:
                self.lead()
            else:
                self.perform(messages.pop(random.randrange(len(messages))), random)
            self.step()
        return Played(self.store, job_id)

    def perform(self, name, random=None):
        lease, task = self.claim(name)
        if task is None:
            return
        if random and len(task["games"]) > 1 and random.random() < 0.1:
            lease.give_up("its worker died")
            return
        if random and random.random() < 0.3:
            task["games"] = task["games"][: random.randint(1, len(task["games"]))]
        self._context.prepare(task["variant"][0])
        seconds = random.choice([0.001, 0.1, 3]) if random else 0.001
        lease.commit(run_task(task, self._context) | {"seconds": seconds}, 0)


class Played:
    def __init__(self, store, job_id):
        self.store, self.job = store, store.read(job_id)

    @property
    def result(self):
        return kinds.report(self.store, self.job)

    def pieces(self, name, **options):
        options = {key: str(value) for key, value in options.items()}
        return kinds.find_download(self.job, name).produce(self.store, self.job, options)

    def download(self, name, **options):
        return b"".join(self.pieces(name, **options))

    def games(self, **options):
        return list(parse_pieces(self.pieces("games.jsonl", **options)))

    def checked(self):
        assert self.job.state == "done", self.job.error
        result, games = self.result, self.games()
        check_against_games(result, games)
        return result, games


def without_costs(result):
    costs = ("nodes", "tasks", "cpu_seconds", "wall_seconds", "hosts")
    return {key: value for key, value in result.items() if key not in costs}


def check_against_games(result, games, replayed=200):
    """No game is missing or there twice, they are legal, and the standings follow from them."""
    assert [game["index"] for game in games] == list(range(result["games"]))
    rules = open_game(Variant(result["game"], result.get("rules"), result.get("roster_text")))
    for game in games[:replayed]:
        line = line_of(rules, game)
        for move, position in zip(*line, strict=False):
            assert move in (position.legal_moves() or ("left", "right"))
        if "forfeits" not in game and not game["reason"].startswith("adjudicated"):
            assert line.positions[-1].outcome.winner == game["winner"]
    played, points = Counter(), Counter()
    for game in games:
        played.update(game["players"])
        for name, taken in zip(game["players"], game["points"], strict=True):
            points[name] += taken
    for line in result.get("standings", ()):
        assert line["games"] == played[line["name"]]
        assert line["points"] == pytest.approx(points[line["name"]])
