"""The planner that every job of games builds on: it deals games out, and stores what comes back."""

import heapq
import math
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from plyworks.jobs.planner import (
    GUEST_SECONDS,
    TARGET_SECONDS,
    Batches,
    JobFailure,
    Planner,
    Progress,
)
from plyworks.kinds.tournament.tally import HostTally, Tally
from plyworks.players.benches import AwaitedBenches
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.books.in_cluster import PINNED
from plyworks_workers.players.settings import Player, is_outside, is_timed
from plyworks_workers.tasks.games import GamesTask, Run
from plyworks_workers.tournaments.schedule import ALL_DEALT, SETUP, Schedule, Setup, seated
from plyworks_workers.tournaments.stored import (
    CHUNK,
    INHERITED_PREFIX,
    StoredGame,
    guest_host,
    pack_chunk,
    read_chunk,
    unpack_run,
)

_TASK_SECONDS = 0.7
# A bot has slower games. Timed games leave other jobs a slot, so theirs can be longer.
_TASK_SECONDS_WITH_BOTS = 4.0
_TASK_SECONDS_WITH_TIMED_BOTS = 10.0
_LOOKAHEAD_GAMES = 400
_CHUNKS_A_STEP = 50  # Of a salvage. Every other job waits for a step.
_LARGEST_BATCH = 5_000  # Of the quickest games, so that a task's own cost hardly counts.
_LARGEST_BATCH_WITH_LOGS = 20


class GamesPlanner(Planner):
    """As it stands, it plays a schedule whose tables are all known beforehand."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        settings = ledger.settings
        setup: Setup = ledger.read_input(SETUP)
        players = setup["players"]
        self.is_timed = any(map(is_timed, players))
        self._bots = {n for n, it in enumerate(players) if is_outside(it)}
        with_bots = _TASK_SECONDS_WITH_TIMED_BOTS if self.is_timed else _TASK_SECONDS_WITH_BOTS
        self._task_seconds = with_bots if self._bots else _TASK_SECONDS
        # A bot at an address is one process, which can play one game at a time.
        self._addresses = {n: it["address"] for n, it in enumerate(players) if "address" in it}

        self.names: list[str] = settings["names"]
        self.schedule = Schedule(*settings["schedule"])
        self.tables = setup["tables"]
        self.games_a_round = settings["pairs"] * self.schedule.tables * self.schedule.games_a_pair
        self.total: int = self.games_a_round * settings["rounds"]
        self.plan = ledger.load_plan()
        self.tally = Tally(ledger, self.plan)
        largest = _LARGEST_BATCH_WITH_LOGS if setup.get("log") else _LARGEST_BATCH
        fresh = Batches(self.games_a_round, 1 if self._addresses else largest)
        self.batches = Batches(**self.plan.get("batches", fresh.dump()))
        self._have_played: list[int] = self.plan.get("have played", [])
        # By contestant. A listed bot's is known only from its first game.
        self._versions: list[str | None] = self.plan.get("versions", settings["programs"])
        self.takes_guests = all(map(_suits_guests, players))
        self.ships_code = bool(self._bots)
        self._benches = AwaitedBenches(ledger.redis, ledger.job_id, players)
        self._inherited = set(setup.get("inherited", ()))
        self._salvaged: list[int] = []

    def room(self, workers: int) -> float:
        """How many games a task may have now, if so many workers play. 0 until a result is in."""
        return math.inf

    def open_task(self, slots: int) -> str | None:
        if not (room := self.room(slots + self.guest_batches)):
            return None
        self.batches.size = min(self.batches.size, room)
        games = self._deal_to_free_addresses() if self._addresses else self.batches.deal(slots)
        return self.ledger.open_task(self.task_for(games)) if games else None

    def guest_task(self, most: int, workers: int) -> GamesTask | None:
        if not self._benches.are_known():
            return None
        most = int(min(most, self.batches.largest, self.room(workers)))
        games = self.batches.deal_up_to(most, workers)
        # A guest's word that it has inherited a game could not be checked.
        self.batches.returned[:0] = [it for it in games if it // CHUNK in self._inherited]
        if not (games := [it for it in games if it // CHUNK not in self._inherited]):
            return None
        # A bot that does not start there is the guest's failure, and loses no game for it.
        return self.task_for(games) | {
            "slice_seconds": 1.5 * GUEST_SECONDS,
            "have_played": [],
            "anew": True,
        }

    def give_back(self, task: Task) -> None:
        self.batches.give_back(task["games"])

    def warn(self, text: str) -> None:
        self.tally.host_tally.take_notices([text])

    def salvage(self, guests: set[str]) -> Iterator[int]:
        """Copies the games that others have played into the input, to be inherited."""
        ledger, hosts = self.ledger, set(map(guest_host, guests))
        # Both are in order, so only a few games are unpacked at a time.
        runs = () if self.disowns_all else self.runs_in_order()
        played = (it for first, run in runs for it in enumerate(unpack_run(run), start=first))
        names = [f"{INHERITED_PREFIX}{it}" for it in sorted(self._inherited)]
        inherited = (it for name in names for it in read_chunk(ledger.read_input(name)).items())
        merged = heapq.merge(played, inherited, key=itemgetter(0))
        games = (next(same) for _, same in groupby(merged, itemgetter(0)))
        self._salvaged = []
        for count, (number, chunk) in enumerate(groupby(games, lambda it: it[0] // CHUNK)):
            if count and not count % _CHUNKS_A_STEP:
                yield number * CHUNK
            kept = [it for it in chunk if it[1].extras.get("host") not in hosts]
            self._salvaged += [number] if kept else []
            # Until `disown`, the setup may still list a chunk that has lost all its games.
            if kept or number in self._inherited:
                ledger.save_input(f"{INHERITED_PREFIX}{number}", pack_chunk(kept))

    def disown(self, guests: set[str]) -> int:
        """The job starts again, and inherits what has been salvaged."""
        ledger = self.ledger
        ledger.save_input(SETUP, ledger.read_input(SETUP) | {"inherited": self._salvaged})
        notices = self.tally.host_tally.notices
        ledger.start_again()
        ledger.save_plan("versions", self._versions)
        HostTally(ledger).take_notices(notices)
        return self.tally.totals["end"]

    def stored_runs(self) -> dict[int, bytes]:
        return dict(self.runs_in_order())

    def runs_in_order(self) -> Iterator[tuple[int, bytes]]:
        """The games that it has taken in, in order, each run with its first index."""
        names = (it.partition(":") for it in self.ledger.output_names())
        firsts = sorted(int(first) for kind, _, first in names if kind == "games")
        return ((it, self.ledger.read_output(f"games:{it}")) for it in firsts)

    def stop_at(self, items: int) -> None:
        self.batches.stop = items

    def task_for(self, games: list[int]) -> GamesTask:
        games, tables = self.share(games)
        return GamesTask(
            type="games",
            variant=self.ledger.settings["variant"],
            job=self.ledger.job_id,
            games=games,
            slice_seconds=1.5 * self._task_seconds,
            tables=tables,
            have_played=self._have_played,
            inherited=sorted(self._inherited & {it // CHUNK for it in games})
            if self._inherited
            else [],
        )

    def share(self, games: list[int]) -> tuple[list[int], list[list[int]] | None]:
        """Those of the games that one task takes, and its tables unless they are the setup's."""
        return games, self.tables if self.ledger.settings["format"] == "swiss" else None

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if "failure" in result:
            raise JobFailure(result["failure"])
        runs = [Run(**it) for it in result["runs"]]
        if self._bots and self._versions:
            self._require_same_versions([game for it in runs for game in unpack_run(it.packed)])
        self.batches.give_back(task["games"][result["played"] :])
        self.tally.host_tally.take_notices(result.get("notices", ()))
        stretch = self._task_seconds / TARGET_SECONDS
        if is_hosts := "guest" not in result:
            self.batches.note_pace(result["played"], result["seconds"] / stretch)
        if is_hosts and len(self._have_played) < len(self._bots) and not result.get("inherited"):
            played = task["games"][: result["played"]]
            met = self._bots & {it for index in played for it in self._contestants(index)}
            self._have_played = sorted({*self._have_played, *met})
        for run in runs:
            self.take_run(*run)

    def take_run(self, first: int, packed: bytes) -> None:
        games = unpack_run(packed)
        if self.counts(games):
            self.tally.add(first, games, packed)
            return
        for index, game in enumerate(games, start=first):
            if self.counts([game]):
                self.tally.add(index, [game])
            else:
                self.tally.leave_out(1)

    def counts(self, games: list[StoredGame]) -> bool:
        hosts = self.ledger.settings.get("without_hosts")
        return not (hosts and any(game.extras.get("host") in hosts for game in games))

    def take_apart(self, task: Task) -> bool:
        return self.batches.take_apart(task["games"])

    def describe(self, task: Task) -> str:
        index = task["games"][0]
        return f"game {index} ({' against '.join(self.names[n] for n in self._contestants(index))})"

    def save(self) -> Progress:
        self.ledger.save_plan("batches", self.batches.dump())
        self.ledger.save_plan("have played", self._have_played)
        batches = self.batches
        is_dealt = batches.dealt == self.total and not (batches.returned or batches.suspects)
        self.ledger.save_plan(ALL_DEALT, is_dealt)
        return self.progress()

    def progress(self) -> Progress:
        done, points = self.tally.totals["games"], self.tally.totals["sixths"]
        done, detail = done + self.tally.totals.get("left_out", 0), ""
        if done and len(points) > 1 and self.ledger.settings["format"] != "gauntlet":
            detail = f"{self.names[points.index(max(points))]} leads"
        return Progress(done, self.total, done == self.total, detail if done < self.total else "")

    def _require_same_versions(self, games: list[StoredGame]) -> None:
        for game in games:
            versions = game.extras.get("versions", ()) if self.counts([game]) else ()
            for contestant, version in zip(game.contestants, versions, strict=False):
                known = self._versions[contestant]
                if version and not known:
                    self._versions[contestant] = version
                    self.ledger.save_plan("versions", self._versions)
                elif version and version != known:
                    raise JobFailure(
                        f"the bot {self.names[contestant]!r} has changed: it was {known}, and on "
                        f"{game.extras['host']} it is now {version}. Only the games of the first "
                        "are kept. Restore it and resume the job, or submit a new one. A bot with "
                        "`source` or `git` stays as it was submitted"
                    )

    def _contestants(self, index: int) -> list[int]:
        fixture = self.schedule.fixture(index)
        return seated(self.tables[fixture.table], fixture.seating)

    def _deal_to_free_addresses(self) -> list[int]:
        def addresses(games: list[int]) -> set[str]:
            seats = self._contestants(games[0])
            return {self._addresses[it] for it in seats if it in self._addresses}

        busy = set().union(*(addresses(task["games"]) for task in self.ledger.open_tasks.values()))
        passed_over: list[int] = []
        while (games := self.batches.deal(1)) and addresses(games) & busy:
            passed_over += games
            if len(passed_over) == _LOOKAHEAD_GAMES:
                games = []
                break
        self.batches.returned[:0] = passed_over
        return games


def _suits_guests(player: Player) -> bool:
    """Whether all that it needs travels with the job, and runs in a sandbox."""
    if not is_outside(player):
        # Each look into a standing book takes a guest a round trip, which a clock would count.
        return not (player.get("book", "").startswith(PINNED) and is_timed(player))
    is_confined = player.get("isolated", True) and not player.get("build_network")
    # A guest that could not build such a bot would have it lose every game.
    is_plain = "address" not in player and not player.get("forfeits_if_absent")
    return "source" in player and is_confined and is_plain
