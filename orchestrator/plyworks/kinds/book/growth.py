"""Plans a book's growth: first its roots and other seeds, then the cheapest ways out of it."""

import math
from dataclasses import dataclass, field
from typing import Any

from plyworks.books.contents import take_proofs
from plyworks.jobs.planner import Batches, JobFailure, Progress
from plyworks.kinds.book.dropout import price_of_a_point
from plyworks.kinds.book.graph import Graph, Leaf
from plyworks.kinds.book.helped_planner import HelpedPlanner
from plyworks.kinds.book.stored import StoredBook
from plyworks.players.analysts import AnalystCheck
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import game_class, open_game
from plyworks_engine.values.findings import Mode
from plyworks_workers.books.entry import Budget, Entry, key_of
from plyworks_workers.books.values import is_proved
from plyworks_workers.protocol.proofs import has_proofs, proved_before, proved_positions
from plyworks_workers.queue import keys
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks.book_entries import Expansion

_LARGEST_BATCH = 400
# Leaves are chosen in rounds. A round keeps every other job waiting, so it is bounded, and it must
# be small beside the book, or it would spend the book on what the next results overturn.
_LARGEST_ROUND = 800
_FEWEST_ROUNDS_TO_DOUBLE = 8
_MOST_ROUNDS_TO_DOUBLE = 25
# Choosing and backing up pay for each line from a root, so longer tasks than usual share more.
_TASK_STRETCH = 2.5

_PARTS_A_WORKER = 4  # Some moves take far longer than others.
_MOST_PARTS = 128
_PROOFS_A_READ = 2_000


class GrowthPlanner(HelpedPlanner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        settings = ledger.settings
        build = settings["build"]
        self._target: int = settings["positions"]
        self._common = {
            "type": "book_entries",
            "variant": settings["variant"],
            "budget": Budget(build["nodes"], build["depth"], build["proof_nodes"])._asdict(),
            "mode": build["mode"],
        }
        if build.get("position_nodes") and build["mode"] == "score":
            self._common["position_nodes"] = build["position_nodes"]
        self._check = AnalystCheck(ledger) if "analyst" in settings else None
        if self._check:
            self._common["is_outside"] = True
        self._stored_book = StoredBook(ledger.redis, ledger.job_id, settings)
        self._graph = Graph(
            self._stored_book,
            price_of_a_point(build["width"]),
            game_class(settings["variant"][0]).repeats,
        )
        self._seeded_size: int = settings["base_positions"] + settings["seeds"]
        self._has_old_entries = settings.get("valued_again", False)

        plan = ledger.load_plan()
        self._batches = Batches(
            **plan.get("batches") or Batches(settings["seeds"], _LARGEST_BATCH).dump()
        )
        self._suspects = [Expansion(*it) for it in plan.get("suspects", ())]
        self._parts = RootParts(**plan.get("parts", {}))
        self._round: list[Expansion] = []  # Not saved: it can be chosen again.
        self._batch = 1
        self._is_exhausted = False
        # A worker takes up the proofs of each position that it adds, which leaves the older ones.
        self._lacks_proofs = settings["base_positions"] > 0 and not self._check

    def open_own_task(self, slots: int) -> str | None:
        if self._lacks_proofs:
            self._lacks_proofs = False
            self._take_up_proofs()
        if seeds := self._batches.deal(slots):
            if (workers_each := slots // self._batches.total) < 2:
                return self._open_seeds(seeds)
            self._parts.divide(seeds, workers_each)
        if self._parts.waiting:
            seed, part = self._parts.waiting.pop(0)
            return self._open_seeds([seed], part=part, parts=self._parts.count)
        if whole := self._parts.take_whole():
            return self._open_seeds([whole[0]], valued=whole[1])
        if self._suspects:
            return self._open([self._suspects.pop()])
        if self._graph.tally.positions < self._seeded_size:
            return None
        if not self._round and not self._choose_round(slots):
            return None
        # A round that only found transpositions gives an empty task, and other jobs their turn.
        orders, self._round = self._round[: self._batch], self._round[self._batch :]
        return self._open(orders)

    def absorb_own(self, task: Task, result: dict[str, Any]) -> None:
        if self._check:
            self._check.admit(result)
        if "part" in task:
            self._parts.add(task["seeds"][0], result["valued"])
            return
        graph, entries = self._graph, result["entries"]
        orders = [Expansion(**stored) for stored in task["orders"][: len(entries)]]
        old = (
            self._stored_book.old_entries(it.key for it in orders) if self._has_old_entries else {}
        )
        for order, entry in zip(orders, map(Entry.load, entries), strict=True):
            if order.key in old:
                _keep_proofs(entry, old[order.key])
            graph.add(order.key, entry, order.root)
        present = graph.present(key for it in orders for key in (*it.parents, *it.children))
        for order in orders:
            for parent in present.intersection(order.parents):
                graph.link(parent, order.key)
            for child in present.intersection(order.children):
                graph.link(order.key, child)
        graph.back_up()
        # A leaf that the task had no time for is simply chosen again.
        self._batches.give_back(task["seeds"][len(entries) :])
        if entries:
            self._batches.note_pace(len(entries), result["seconds"] / _TASK_STRETCH)

    def take_own_apart(self, task: Task) -> bool:
        if task["seeds"]:
            return self._batches.take_apart(task["seeds"])
        if len(task["orders"]) > 1:
            self._suspects += [Expansion(**stored) for stored in task["orders"]]
        return len(task["orders"]) > 1

    def describe_own(self, task: Task) -> str:
        if not task["orders"]:
            return "no position"
        order = Expansion(**task["orders"][0])
        return repr(order.position) + (f" after {order.move}" if order.move else "")

    def save(self) -> Progress:
        self._graph.save(self.ledger)
        self.ledger.save_plan("batches", self._batches.dump())
        self.ledger.save_plan("suspects", self._suspects)
        self.ledger.save_plan("parts", vars(self._parts))
        tally = self._graph.tally
        total = tally.positions if self._is_exhausted else self._target
        return Progress(
            tally.positions, total, tally.positions >= total, f"{tally.proved:,} proved"
        )

    def _take_up_proofs(self) -> None:
        """Gives the book's positions what the cluster has proved of them since they were added."""
        game, graph = open_game(Variant(*self._common["variant"])), self._graph
        redis = self.ledger.redis
        store = RedisTaskStore(redis)
        if not has_proofs(store, game):
            return
        stored = (record for _, record in redis.hscan_iter(keys.PROOFS, count=_PROOFS_A_READ))
        texts = {key_of(text): text for text in proved_positions(stored, game)}
        present = list(graph.present(texts))
        positions = [game.parse_position(texts[key]) for key in present]
        for key, proved in zip(present, proved_before(store, positions), strict=True):
            if proved:
                graph.node(key).learn(proved)
                graph.revise(key)
        graph.back_up()

    def _choose_round(self, slots: int) -> bool:
        """Returns False if there is nothing to do until another result is in."""
        graph, size = self._graph, self._graph.tally.positions
        tasks = self.own_tasks()
        taken = {Expansion(**stored).key for task in tasks for stored in task["orders"]}
        room = self._target - size - len(taken)
        if room <= 0:
            return False
        most = min(room, max(slots, size // _FEWEST_ROUNDS_TO_DOUBLE), _LARGEST_ROUND)
        least = min(most, max(slots, size // _MOST_ROUNDS_TO_DOUBLE))
        leaves = graph.cheapest_leaves(least, most, taken)
        self._is_exhausted = not leaves and not tasks

        transpositions = graph.present(leaves)
        for key in transpositions:
            graph.link(leaves[key].parent, key)
        graph.back_up()
        self._round = [
            order_for(graph, key, it) for key, it in leaves.items() if key not in transpositions
        ]
        batches = max(slots, math.ceil(len(self._round) / self._batches.size))
        self._batch = math.ceil(len(self._round) / batches)
        return bool(leaves)

    def _open_seeds(self, seeds: list[int], **more: object) -> str:
        orders = [Expansion(*self._stored_book.seed(number)) for number in seeds]
        return self._open(orders, seeds=seeds, **more)

    def _open(self, orders: list[Expansion], **more: object) -> str:
        own = {"orders": [order._asdict() for order in orders], "seeds": [], **more}
        return self.ledger.open_task(self._common | own)


def order_for(graph: Graph, key: int, leaf: Leaf) -> Expansion:
    parent = graph.node(leaf.parent).entry
    # What its parent has proved is proved again, or the book could lose the thread of a win.
    is_decided = any(is_proved(row[leaf.move_index]) for row in parent.searched)
    effort: Mode = "prove" if is_decided else "score"
    move = parent.moves[leaf.move_index]
    return Expansion(key, parent.position, move, effort, [leaf.parent], [], None)


def _keep_proofs(entry: Entry, old: Entry) -> None:
    try:
        take_proofs(entry, old)
    except InputError:
        raise JobFailure(
            f"the book that this job extends is damaged: what it proved of {entry.position!r} is "
            "not what a search proves"
        ) from None
    entry.horizon = max(entry.horizon, old.horizon)
    entry.nodes = max(entry.nodes, old.nodes)
    entry.unlink()


@dataclass
class RootParts:
    count: int = 0  # For each seed.
    waiting: list[list[int]] = field(default_factory=list)  # A seed's number, and a part's.
    valued: dict[str, list[Any]] = field(default_factory=dict)  # By seed: its finished parts.

    def divide(self, seeds: list[int], workers_each: int) -> None:
        self.count = self.count or min(_PARTS_A_WORKER * workers_each, _MOST_PARTS)
        self.waiting += [[seed, part] for seed in seeds for part in range(self.count)]
        self.valued |= {str(seed): [] for seed in seeds}

    def add(self, seed: int, moves: list[Any]) -> None:
        self.valued[str(seed)].append(moves)

    def take_whole(self) -> tuple[int, list[Any]] | None:
        """A seed whose parts are all in, and its moves."""
        for seed, parts in self.valued.items():
            if len(parts) == self.count:
                return int(seed), [move for part in self.valued.pop(seed) for move in part]
        return None
