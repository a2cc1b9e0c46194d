"""Lays an analysis out as a flat list of searches.

Every position to report on becomes an entry, which names the searches that it is made from. So the
planner knows nothing of --all-moves or --review.
"""

from plyworks.analysis.layout import Chunks, Entry, Played
from plyworks.analysis.specification import DEFAULT_NODES, AnalysisSpecification
from plyworks.inputs.matches import rounds_in
from plyworks.inputs.where import Line, outcome_document
from plyworks_engine.errors import InputError
from plyworks_engine.game import Position
from plyworks_engine.match_position import MatchPosition, advance, round_of
from plyworks_workers.analysis.searches import Search

MAX_SEARCHES = 1_000_000


class Layout:
    def __init__(self, spec: AnalysisSpecification) -> None:
        self._spec = spec
        self.entries = Chunks[Entry]("entries")
        self.searches = Chunks[tuple[object, ...]]("searches")  # Each the start of a `Search`.
        self.needs_annotation = spec.notation == "players"

    def add_game(self, line: Line, line_number: int | None) -> None:
        """Each round's moves count from 1. A fill is valued only in a match."""
        is_match = isinstance(line.positions[0], MatchPosition)
        for moves, positions in [line] if is_match else rounds_in(line):
            number = 0
            for move, position in zip(moves, positions, strict=False):
                number += 1
                self.add(position, line_number)
                self.add_played(position, number, move)
                number *= round_of(position).outcome is None

    def add_played(self, before: Position, number: int, move: str) -> None:
        """Gives the last entry the move that its game went on with."""
        entry = self.entries.latest[-1]
        search = dict(entry.moves or ()).get(move)
        if search is None:
            search = self._search(before.after(move), before.seat, plies_in=1)
        self.entries.latest[-1] = entry._replace(played=Played(number, move, search))

    def add(self, position: Position, line_number: int | None, with_fills: bool = False) -> None:
        """`with_fills` also values the next rounds of a finished one that is in no match."""
        spec, seat, own, moves = self._spec, position.seat, None, None
        is_match, outcome = isinstance(position, MatchPosition), position.outcome
        if spec.all_moves or (is_match and (spec.lines or round_of(position).outcome)):
            moves = self._moves(position, position.legal_moves(), seat)
        if not moves:
            own = self._search(position, seat)
        if with_fills and outcome and outcome.winner:
            fills = [it for it in position.game.round_choices if position.next_round(it)]
            moves = self._moves(position, fills, outcome.winner) or moves
        if position.game.match_lengths and not self.needs_annotation:
            has_sumos = any(position.winning_points(it) != [1] for it in (1, 2))
            self.needs_annotation = is_match or has_sumos
        ending = outcome_document(position)
        self.entries.append(Entry(position.text, seat, line_number, ending, own, moves, None))

    def _moves(self, position: Position, moves: list[str], seat: int) -> list[tuple[str, int]]:
        return [(it, self._search(advance(position, it), seat, 1, len(moves))) for it in moves]

    def _search(self, position: Position, seat: int, plies_in: int = 0, shares: int = 1) -> int:
        """Adds a search, with its share of its entry's limits, and returns its number.

        In a match, the search for the round's points follows it.
        """
        spec, number, text = self._spec, len(self.searches), round_of(position).text
        is_match, is_proof = isinstance(position, MatchPosition), spec.mode != "score"
        require_within_limit(number + 1 + is_match)
        depth = None if spec.depth is None else spec.depth - plies_in
        nodes = None if spec.node_limit is None else max(spec.node_limit // shares, 1)
        seconds = None if spec.time is None else spec.time / shares / (1 + (is_match and is_proof))
        self.searches.append((number, text, seat, depth, nodes, seconds))
        if is_match:
            if not is_proof:
                nodes, seconds = nodes or DEFAULT_NODES // shares, None
            self.searches.append(
                Search(number + 1, text, seat, None, nodes, seconds, for_points=True)
            )
        return number


def require_within_limit(searches: int) -> None:
    if searches > MAX_SEARCHES:
        raise InputError(
            f"a job takes at most {MAX_SEARCHES:,} searches, counting each move that is valued: "
            "divide the positions between several jobs"
        )
