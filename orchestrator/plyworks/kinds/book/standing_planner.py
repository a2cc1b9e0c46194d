"""Plans a standing book: the queued positions first, and then growth up to its bounds."""

import math
import time
from typing import Any

from plyworks.jobs.planner import Progress
from plyworks.kinds.book.growth import GrowthPlanner
from plyworks.kinds.book.stored import CHUNK, ROOT_COUNT, RootName, Wish
from plyworks.store.books import Size
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.values.findings import Mode
from plyworks_workers.books.in_cluster import position_name
from plyworks_workers.queue import keys
from plyworks_workers.tasks.book_entries import Expansion

_LARGEST_QUEUED_BATCH = 20
_PROOFS_SECONDS = 60  # Between two scans of all that the cluster has proved.


class StandingPlanner(GrowthPlanner):
    is_background = True

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._bound = self._target
        self._effort: Mode = "prove" if ledger.settings["options"].get("winners_only") else "solve"
        self._queue: dict[int, Wish] = {}  # By key, in their order, until they are in the book.
        # Tasks whose workers were wanted elsewhere. They are opened again before any other.
        self._recalled: list[Task] = ledger.load_plan().get("recalled", [])
        self._proofs_seen = 0
        self._next_look_at_proofs = 0.0

    def catch_up(self) -> None:
        ledger = self.ledger
        revision, *fields = ledger.redis.hmget(keys.job(ledger.job_id), ["revision", *Size._fields])
        if revision is None:  # It has been dropped.
            return
        size = Size(*(int(it or 0) for it in fields))
        self._bound, self._target = size.max_positions, size.capacity
        if revision.decode() != ledger.revision:
            ledger.revision = revision.decode()
            wishes = sorted(Wish(*it) for it in ledger.load_queue().values())
            self._queue = {it.key: it for it in wishes}
            # One can be queued just as the book takes it in by itself.
            for key in self._graph.present(self._queue):
                self._dequeue(key)
            if self._room() < len(self._queue):
                self._abandon_growth()
        if self._room() < len(self._round):
            self._round = []
        self._notice_proofs()

    def open_own_task(self, slots: int) -> str | None:
        if self._recalled:
            return self.ledger.open_task(self._recalled.pop(0))
        if self._graph.tally.positions < self._seeded_size:
            return super().open_own_task(slots)
        taken = self._taken()
        waiting = [it for key, it in self._queue.items() if key not in taken]
        if not waiting:
            return super().open_own_task(slots)
        self._round = []  # It may hold one of them.
        count = min(math.ceil(len(waiting) / slots), _LARGEST_QUEUED_BATCH, max(self._room(), 0))
        ready = [it for it in waiting if not self._awaits_its_parent(it)][:count]
        return self._open(list(map(self._order_for, ready))) if ready else None

    def absorb_own(self, task: Task, result: dict[str, Any]) -> None:
        orders = list(task["orders"])
        for index, order in enumerate(orders[: len(result.get("entries", ()))]):
            if order["key"] in self._queue:
                wish = self._dequeue(order["key"])
                self._is_exhausted = False
                if not order["parents"] and order["root"] is None:
                    orders[index] = order | {"root": self._add_root(wish)}
        super().absorb_own(task | {"orders": orders}, result)

    def long_task(self, at_any_cost: bool) -> str | None:
        newest = next(reversed(self.ledger.open_tasks), None) if at_any_cost else None
        return super().long_task(at_any_cost) or newest

    def recall(self, task_id: str) -> None:
        if "helps" not in (task := self.ledger.open_tasks[task_id]):
            self._recalled.append(task)
        super().recall(task_id)
        self._dismiss_the_idle()

    def take_own_apart(self, task: Task) -> bool:
        if task["seeds"] or len(task["orders"]) < 2:
            return super().take_own_apart(task)
        self._recalled += [task | {"orders": [order]} for order in task["orders"]]
        return True

    def save(self) -> Progress:
        grown = super().save()
        self.ledger.save_plan("recalled", self._recalled)
        is_full = grown.done >= self._target
        is_complete = grown.finished and not (is_full or self._queue or self._recalled)
        detail = grown.detail + (f", {len(self._queue):,} queued" if self._queue else "")
        total = grown.done if is_complete else self._bound
        return Progress(grown.done, total, is_full or is_complete, detail)

    def _notice_proofs(self) -> None:
        if self._check or time.monotonic() < self._next_look_at_proofs:
            return
        if (count := self.ledger.redis.hlen(keys.PROOFS)) != self._proofs_seen:
            self._proofs_seen, self._lacks_proofs = count, True
            self._next_look_at_proofs = time.monotonic() + _PROOFS_SECONDS

    def _taken(self) -> set[int]:
        tasks = [*self.own_tasks(), *self._recalled]
        return {order["key"] for task in tasks for order in task["orders"]}

    def _room(self) -> int:
        return self._target - self._graph.tally.positions - len(self._taken())

    def _abandon_growth(self) -> None:
        """Leaves the room under the bound to the queue. A leaf can be chosen again."""

        def is_growth(task: Task) -> bool:
            is_asked_for = any(it["key"] in self._queue for it in task.get("orders", ()))
            return not ("helps" in task or task["seeds"] or is_asked_for)

        self._recalled = [it for it in self._recalled if not is_growth(it)]
        for task_id, task in list(self.ledger.open_tasks.items()):
            if is_growth(task):
                self.ledger.close_task(task_id)
        self._dismiss_the_idle()

    def _dequeue(self, key: int) -> Wish:
        self.ledger.dequeue(position_name(key))
        return self._queue.pop(key)

    def _awaits_its_parent(self, wish: Wish) -> bool:
        return wish.parent in self._queue and self._queue[wish.parent] < wish

    def _order_for(self, wish: Wish) -> Expansion:
        """It hangs from its parent if the book has that, and becomes a root if not."""
        known = self._graph.present([] if wish.parent is None else [wish.parent])
        parents = [it for it in known if wish.key in self._graph.node(it).entry.children]
        return Expansion(wish.key, wish.position, None, self._effort, parents, [], None)

    def _add_root(self, wish: Wish) -> int:
        number = self._graph.add_root(wish.key)
        name = f"roots:{number // CHUNK}"
        chunk = self.ledger.read_output(name) or self.ledger.read_input(name) or []
        self.ledger.save_output(name, [*chunk, RootName(wish.key, wish.position, wish.seat)])
        self.ledger.save_output(ROOT_COUNT, number + 1)
        return number
