"""The engine as its callers see it. Importing this module loads Numba."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any
from weakref import WeakSet

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.repetition import Drawn, drawn_after, is_third_time
from plyworks_engine.compiler.loading import load_kernel, load_parts
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.glance import Glance, glance
from plyworks_engine.search import layout, modes, monte_carlo, over_kernel, plain
from plyworks_engine.search.hooks import NEVER
from plyworks_engine.search.monte_carlo import uses_playouts
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.search.points import play_for_points
from plyworks_engine.search.root import Root
from plyworks_engine.search.workspace import PlannerLink, Workspace
from plyworks_engine.training.self_play import SelfPlay
from plyworks_engine.values.findings import Finding, Limits, Mode, Report
from plyworks_engine.values.scores import PROVED, WIN, Verdict, final_score
from plyworks_engine.weights.tuning import Tuning
from plyworks_engine.whole_games import GameLoop

DEFAULT_TABLE_MB = 128

_NO_LIMITS = Limits()

_engines: "WeakSet[Engine]" = WeakSet()
_listing = threading.Lock()


class StoppedError(PlyworksError):
    """A count was stopped, and has no partial answer to give."""


class Engine:
    """Searches positions of any game. It owns a table and history, for one thread at a time."""

    def __init__(self, table_mb: int = DEFAULT_TABLE_MB) -> None:
        """The table grows as it is needed, to the largest power of two within `table_mb`."""
        if table_mb < 1:
            raise InputError(f"the table needs at least 1 MB, not {table_mb}")
        self._workspace = Workspace(table_mb)
        self._plain_steps = 0
        with _listing:
            _engines.add(self)

    @staticmethod
    def all_progress() -> int:
        """A number that changes while any engine of this process searches. Any thread may ask."""
        with _listing:
            return sum(engine.nodes + engine._plain_steps for engine in _engines)

    def analyse(
        self,
        position: Position,
        mode: Mode,
        limits: Limits = _NO_LIMITS,
        *,
        seat: int | None = None,
        keep_tables: bool = True,
        moves: Sequence[str] | None = None,
        lines: int = 1,
        report: Report | None = None,
        known: Finding | None = None,
        history: Sequence[Position] = (),
    ) -> Finding:
        """Searches a position for `seat`, by default the one to move, among `moves` if given.

        Without `keep_tables` it starts afresh, and under a depth or node limit repeats exactly.
        A game without a kernel keeps no table, so it goes on from the finding `known` instead.
        `history` has the game's earlier positions, oldest first, which count towards a repetition.
        A position that comes for the third time is a finished game, so its finding has no move.
        """
        seat = position.seat if seat is None else seat
        if not 1 <= seat <= position.seats:
            raise InputError(f"there is no seat {seat}: the seats are 1 to {position.seats}")
        if not keep_tables:
            self.clear()
        if is_broken_off(position):
            return Finding(0, (), 0, None, None, 0, True)
        if (score := final_score(position, seat)) is not None:
            verdict: Verdict = "win" if score > 0 else "loss" if score < 0 else "draw"
            return Finding(score, (), 0, verdict, 0, 0, True)
        if is_third_time(position, history):
            return Finding(0, (), 0, "draw", 0, 0, True)
        if mode == "points":
            return self._for_points(position, seat, limits)
        drawn = drawn_after(position, history)
        if mode == "score" and uses_playouts(position):
            return monte_carlo.analyse(
                position, limits, seat, moves, self._is_stopped, report, known, drawn, lines
            )
        if lines > 1:
            moves = moves or position.legal_moves()
        if drawn or not position.game.has_kernel_for(mode):
            share = limits.divided(min(lines, len(moves or ())) or 1)
            known = known if moves is None else None
            return _line_by_line(
                lambda among, tell: self._in_python(
                    position, mode, share, seat, among, drawn, tell, known
                ),
                moves,
                lines,
                report,
                goes_on_unfinished=mode == "score",
            )

        root = self._root(position, seat, limits, mode)
        if mode == "score":
            root.keep_to(moves)
            return modes.score(root, limits.depth, lines, report)

        def settle(among: Sequence[str] | None, tell: Report | None) -> Finding:
            root.keep_to(among)
            before = self.nodes
            finding = modes.solve(root, tell) if mode == "solve" else modes.prove(root)
            return finding._replace(nodes=finding.nodes - before)

        return _line_by_line(settle, moves, lines, report, goes_on_unfinished=False)

    def prepare(self, position: Position, mode: Mode | None) -> None:
        """Loads or compiles now what that search needs, for a caller that is about to time it."""
        if position.game.has_kernel_for(mode or "score"):
            self._root(position, position.seat, _NO_LIMITS, mode)

    def tune(self, tuning: Tuning) -> None:
        """Its scored searches use these weights and parameters from now on."""
        self._workspace.tuning = tuning

    def game_loop(self, game: Game) -> GameLoop:
        """A player of whole games, for a game that has a kernel and never repeats."""
        return GameLoop(self._workspace, game)

    def self_play(self, game: Game) -> SelfPlay:
        """A player of training games."""
        return SelfPlay(self._workspace, game)

    def first_to_reach(
        self,
        position: Position,
        moves: Sequence[str],
        score: int,
        limits: Limits,
        history: Sequence[Position] = (),
    ) -> Finding:
        """A finding whose line is one of these moves with at least that score, or is empty.

        A win within so many plies is decided exactly, and any other score at the limits' depth.
        """
        mode: Mode = "solve" if score > PROVED else "score"
        depth = WIN - score if mode == "solve" else limits.depth or 1
        drawn = drawn_after(position, history)
        if drawn or not position.game.has_kernel_for(mode):
            return self._first_in_python(
                position, moves, score, limits._replace(depth=depth), drawn
            )
        root = self._root(position, position.seat, limits, mode)
        if mode == "solve":
            root.aim_for(WIN)
            distance, line = root.decide(root.read(moves), depth, mover_attacks=True)
            value = WIN - distance
        else:
            root.aim_for_score()
            value, line = root.score(root.read(moves), depth, score - 1, score)
        pv = root.write(line[:1] if value >= score else ())
        return Finding(value, pv, depth, None, None, self.nodes, not self._workspace.halted)

    def glance(self, position: Position, moves: Sequence[str], nodes: int) -> Glance:
        """Scores each of these moves, starting afresh. The game must have a kernel."""
        self.clear()
        return glance(self._root(position, position.seat, _NO_LIMITS, "score"), moves, nodes)

    def perft(self, position: Position, depth: int) -> int:
        """The number of move sequences of exactly `depth` plies."""
        if depth < 0:
            raise InputError(f"the depth must be 0 or more, not {depth}")
        if depth == 0 or position.outcome is not None:
            return int(depth == 0)
        if position.game.has_kernel_for("score"):
            count = self._root(position, position.seat, _NO_LIMITS, None).perft(min(depth, NEVER))
            is_halted = self._workspace.halted
        else:
            count = plain.perft(position, depth, self._is_stopped)
            is_halted = self._is_stopped()
        if is_halted:
            raise StoppedError("the count was stopped")
        return count

    @property
    def nodes(self) -> int:
        """The nodes of the running compiled search, or of the last. Any thread may ask."""
        return self._workspace.nodes

    def joined(self, hub: Hub, link: PlannerLink | None = None) -> AbstractContextManager[None]:
        """Inside, it searches as a member of that team, and `clear` leaves the table alone."""
        self._workspace.start_budget(_NO_LIMITS)
        return self._workspace.joined(hub, link)

    def export_entries(self, position: Position, most: int) -> bytes:
        """At most `most` of its table's most valuable entries, for a team to start from."""
        return _loaded_root(self._workspace, position).export_entries(most)

    def clear(self) -> None:
        """Forgets the table and the history."""
        self._workspace.clear()

    def stop(self) -> None:
        """From any thread: the running search and all later ones return at once, until `resume`."""
        self._workspace.words[layout.STOP] = 1

    def resume(self) -> None:
        self._workspace.words[layout.STOP] = 0

    def _is_stopped(self) -> bool:
        self._plain_steps += 1
        return self._workspace.is_stopped

    def _root(self, position: Position, seat: int, limits: Limits, mode: Mode | None) -> Root:
        root = _loaded_root(self._workspace, position, mode, seat)
        if mode == "score":
            self._workspace.tuning.setting(position)
        self._workspace.start_budget(limits)  # Only now, so that loading code takes none of it.
        return root

    def _for_points(self, position: Position, seat: int, limits: Limits) -> Finding:
        if not position.game.has_kernel_for("prove"):
            return play_for_points(position, seat, lambda at, _: self.analyse(at, "prove", limits))

        def prove(at: Position, label: str) -> Finding:
            root = _loaded_root(self._workspace, at, "prove")
            root.label = label
            return modes.prove(root)

        self._root(position, seat, limits, "prove")  # One budget for them all.
        return play_for_points(position, seat, prove)._replace(nodes=self.nodes)

    def _in_python(
        self,
        position: Position,
        mode: Mode,
        limits: Limits,
        seat: int,
        moves: Sequence[str] | None,
        drawn: Drawn,
        report: Report | None = None,
        known: Finding | None = None,
    ) -> Finding:
        if mode != "score" or not position.game.has_kernel_for(mode):
            return plain.analyse(
                position, mode, limits, seat, moves, self._is_stopped, report, known, drawn
            )

        def root_at(at: Position) -> Root:
            return _loaded_root(self._workspace, at, mode, seat)

        self.prepare(position, mode)
        return over_kernel.analyse(
            position, limits, seat, moves, self._is_stopped, report, drawn, root_at
        )

    def _first_in_python(
        self, position: Position, moves: Sequence[str], score: int, limits: Limits, drawn: Drawn
    ) -> Finding:
        nodes, seat, is_stopped = 0, position.seat, self._is_stopped
        for move in moves:
            rest = limits._replace(nodes=limits.nodes and max(limits.nodes - nodes, 1))
            if score > PROVED:
                found = plain.analyse(
                    position, "score", rest, seat, [move], is_stopped, drawn=drawn
                )
            elif uses_playouts(position):
                found = monte_carlo.analyse(position, rest, seat, [move], is_stopped, drawn=drawn)
            else:
                found = self._in_python(position, "score", rest, seat, [move], drawn)
            nodes += found.nodes
            is_reached = found.finished and found.score >= score
            if is_reached or not found.finished:
                break
        return found._replace(pv=(move,) if is_reached else (), nodes=nodes)


def open_table(hub: Hub, position: Position) -> Root:
    """A way to a team's table for a thread that does not search."""
    workspace = Workspace(1)
    workspace.join(hub)
    return _loaded_root(workspace, position)


def _loaded_root(
    workspace: Workspace, position: Position, mode: Mode | None = None, seat: int = 0
) -> Root:
    root = Root(workspace, load_kernel(position.game.name), position, seat)
    _load_once(position.game.name, root.state_class, "prove" if mode == "points" else mode)
    return root


@cache
def _load_once(game: str, state: type, mode: Mode | None) -> None:
    load_parts(game, [state], [mode])


def _line_by_line(
    search: Callable[[Sequence[str] | None, Report | None], Finding],
    moves: Sequence[str] | None,
    lines: int,
    report: Report | None,
    goes_on_unfinished: bool,
) -> Finding:
    """The best move, then the best of the rest, and so on."""
    found = [search(moves, report)]
    if lines == 1:
        return found[0]
    while len(found) < lines and (found[-1].finished or goes_on_unfinished):
        if not (moves := [move for move in moves or () if move != found[-1].pv[0]]):
            break
        if report:
            report(found[0]._replace(finished=False, lines=tuple(found)))
        found.append(search(moves, None))
    nodes, finished = sum(it.nodes for it in found), all(it.finished for it in found)
    return found[0]._replace(nodes=nodes, finished=finished, lines=tuple(found))


class ThreadedEngine(Engine):
    """An engine whose threads search as a team, so its searches do not repeat exactly.

    The caller's thread is one of the members, and gives the answer.
    """

    def __init__(self, table_mb: int, threads: int) -> None:
        super().__init__(1)
        self._hub = Hub.for_threads(table_mb)
        self._helpers = [Engine(1) for _ in range(threads - 1)]
        for engine in (self, *self._helpers):
            engine._workspace.join(self._hub)
        self._threads = ThreadPoolExecutor(len(self._helpers))

    def analyse(
        self,
        position: Position,
        mode: Mode,
        limits: Limits = _NO_LIMITS,
        *,
        keep_tables: bool = True,
        report: Report | None = None,
        **question: Any,
    ) -> Finding:
        if not keep_tables:
            self.clear()
        if not position.game.has_kernel_for(mode):
            return super().analyse(position, mode, limits, report=report, **question)
        before, started = self._hub.nodes, time.monotonic()

        def of_all(finding: Finding) -> Finding:
            return finding._replace(nodes=max(self._hub.nodes - before, finding.nodes))

        def tell(finding: Finding) -> None:
            if report:
                report(of_all(finding))

        helping = []
        for helper in self._helpers:
            helper.resume()
            helping.append(self._threads.submit(helper.analyse, position, mode, limits, **question))
        if limits.seconds is not None:  # Waking the helpers has taken some.
            limits = limits._replace(seconds=max(limits.seconds + started - time.monotonic(), 1e-4))
        try:
            return of_all(
                super().analyse(position, mode, limits, report=report and tell, **question)
            )
        finally:
            for helper in self._helpers:
                helper.stop()
            for work in helping:
                work.exception()

    def tune(self, tuning: Tuning) -> None:
        super().tune(tuning)
        for helper in self._helpers:
            helper.tune(tuning)

    def clear(self) -> None:
        self._hub.clear()
        super().clear()
        for helper in self._helpers:
            helper.clear()
