"""Turns an analysis's positions into a flat list of searches.

Every position to report on becomes an entry, which names the searches that it is made from. So the
planner knows nothing of --all-moves or --review.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from plyworks.inputs.matches import rounds_in
from plyworks.inputs.where import Line, outcome_document
from plyworks.kinds.analysis.specification import DEFAULT_NODES, AnalysisSpecification
from plyworks.kinds.analysis.stored import Chunks, Entry, Played
from plyworks_engine.api.capabilities import Rounds
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import MatchPosition, advance, round_of
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Limits
from plyworks_workers.protocol.history import History
from plyworks_workers.tasks.searches import PLAIN_NODE, Search

MAX_SEARCHES = 1_000_000

_PROOF_NODES = 4_000_000  # For each of a review's proofs, unless the user limits nodes or time.
_PLAIN_PROOF_NODES_AT_DEPTH_1 = 500  # In Python. They grow with the square of the depth.
_MOST_PROOF_SHARES = 8  # A position's moves share those nodes, but each gets at least this part.


class SearchList:
    def __init__(self, spec: AnalysisSpecification, is_outside: bool = False) -> None:
        """`is_outside` says whether an outside engine is to search."""
        self._spec, self._is_outside = spec, is_outside
        self.entries = Chunks[Entry]("entries")
        self.searches = Chunks[tuple[object, ...]]("searches")  # Each the start of a `Search`.
        self.needs_annotation = spec.notation == "players"
        self._has_proofs = spec.review and spec.mode == "score" and not is_outside
        self._proofs = 0

    def add_game(self, stretches: Sequence[Line], line_number: int | None) -> None:
        """Each round's moves count from 1, past any forfeit. A fill is valued only in a match."""
        is_match, number = isinstance(stretches[0].positions[0], MatchPosition), 0
        for line in stretches if is_match else chain.from_iterable(map(rounds_in, stretches)):
            for move, position, history in zip(*line, _histories(line), strict=False):
                number += 1
                self.add(position, line_number, history)
                self.add_played(position, number, move)
                number *= round_of(position).outcome is None
            number *= line.positions[-1].outcome is None

    def add_end_of(self, line: Line, line_number: int | None, with_fills: bool) -> None:
        history = None
        if line.moves and line.positions[0].game.repeats:
            [history] = deque(_histories(line), maxlen=1)
        self.add(line.positions[-1], line_number, history, with_fills)

    def add_played(self, before: Position, number: int, move: str) -> None:
        """Records the move that was played from the position that was added last."""
        entry = self.entries.latest[-1]
        search = dict(entry.moves or ()).get(move)
        if search is None:
            history = History(*entry.history) if entry.history else None
            search = self._search(
                before.after(move), before.seat, self._history_of(move, before, history), plies_in=1
            )
        played = Played(number, move, search, is_forced=len(before.legal_moves()) == 1)
        self.entries.latest[-1] = entry._replace(played=played)

    def add(
        self,
        position: Position,
        line_number: int | None,
        history: History | None = None,
        with_fills: bool = False,
    ) -> None:
        """`with_fills` also values the next rounds of a finished one that is in no match."""
        spec, seat, own, moves = self._spec, position.seat, None, None
        is_match, outcome = isinstance(position, MatchPosition), position.outcome
        if is_match and self._is_outside:
            raise InputError(
                "an outside engine cannot analyse a match, whose points need proofs"
            ).at("engine")
        if spec.all_moves or (is_match and (spec.lines or round_of(position).outcome)):
            legal = [] if history and history.draws(position) else position.legal_moves()
            moves = self._moves(position, legal, seat, history)
        if not moves:
            own = self._search(position, seat, history)
        if with_fills and outcome and outcome.winner:
            fills = [it for it in position.game.round_choices if Rounds.of(position).next_round(it)]
            moves = self._moves(position, fills, outcome.winner, None) or moves
        if position.game.match_lengths and not self.needs_annotation:
            has_sumos = any(Rounds.of(position).winning_points(it) != [1] for it in (1, 2))
            self.needs_annotation = is_match or has_sumos
        ending = outcome_document(position)
        self.entries.append(
            Entry(
                position.text,
                seat,
                line_number,
                ending,
                own,
                moves,
                None,
                self._has_proofs,
                history,
            )
        )

    def _moves(
        self, position: Position, moves: list[str], seat: int, history: History | None
    ) -> list[tuple[str, int]]:
        def search(move: str) -> int:
            longer = self._history_of(move, position, history)
            return self._search(advance(position, move), seat, longer, 1, len(moves))

        return [(it, search(it)) for it in moves]

    def _history_of(self, move: str, before: Position, history: History | None) -> History | None:
        """For the search of a move. Among three, an outside engine starts from before the move."""
        # Without a history, one move repeats nothing twice. An outside engine is still told of it.
        is_wanted = history or (self._is_outside and (_can_repeat(before) or before.seats > 2))
        return (history or History(before.text, "")).then(move) if is_wanted else None

    def _search(
        self,
        position: Position,
        seat: int,
        history: History | None,
        plies_in: int = 0,
        shares: int = 1,
    ) -> int:
        """Adds a search, with its share of its entry's limits, and returns its number.

        In a match, the search for the round's points follows it. A review's proof comes last.
        """
        spec, number, text = self._spec, len(self.searches), round_of(position).text
        is_match, is_proof = isinstance(position, MatchPosition), spec.mode != "score"
        require_within_limit(number - self._proofs + 1 + is_match)
        depth = None if spec.depth is None else spec.depth - plies_in
        nodes = None if spec.node_limit is None else max(spec.node_limit // shares, 1)
        seconds = None if spec.time is None else spec.time / shares / (1 + (is_match and is_proof))
        own, proof = Limits(depth, nodes, seconds), None
        if self._has_proofs:
            own, proof = self._with_proof(position.game, own, shares)
        self.searches.append(
            Search(number, text, seat, *own, history=history)
            if history
            else (number, text, seat, *own)
        )
        if is_match:
            if not is_proof:
                nodes, seconds = nodes or DEFAULT_NODES // shares, None
            self.searches.append(
                Search(number + 1, text, seat, None, nodes, seconds, for_points=True)
            )
        if proof:
            self.searches.append(
                Search(len(self.searches), text, seat, *proof, for_proof=True, history=history)
            )
            self._proofs += 1
        return number

    def _with_proof(self, game: Game, whole: Limits, shares: int) -> tuple[Limits, Limits]:
        """The limits of a review's scored search and of its proof, which share the user's."""
        # A game is searched selectively when its tree is too wide for most proofs to end.
        part = 2 if game.full_width else 10
        if whole.seconds is not None:
            seconds = whole.seconds / part
            return Limits(seconds=whole.seconds - seconds), Limits(seconds=seconds)
        is_plain = not game.has_kernel_for("prove")
        if whole.nodes is not None and self._spec.nodes:
            nodes = whole.nodes // part
            whole = Limits(nodes=whole.nodes - nodes)
            # The user's nodes are of the scored search's kind.
            is_plain &= game.has_kernel_for("score")
        else:
            nodes = _PROOF_NODES if game.full_width else DEFAULT_NODES // part
            if is_plain and (depth := self._spec.depth):  # A shallow review must stay quick.
                nodes = min(nodes, _PLAIN_PROOF_NODES_AT_DEPTH_1 * depth**2 * PLAIN_NODE)
            nodes //= min(shares, _MOST_PROOF_SHARES)
        return whole, Limits(nodes=max(nodes // PLAIN_NODE if is_plain else nodes, 1))


def _can_repeat(position: Position) -> bool:
    return position.game.repeats and not (position.outcome or isinstance(position, MatchPosition))


def _histories(line: Line) -> Iterator[History | None]:
    """How the line reaches each of its positions, where that may change the position's value."""
    history: History | None = None
    yield history
    for move, (before, after) in zip(line.moves, pairwise(line.positions), strict=True):
        # Only with three seats does a game go on after a forfeit, which no move leads to.
        if _can_repeat(before) and (before.seats == 2 or before.after(move) == after):
            history = (history or History(before.text, "")).then(move)
        else:
            history = None
        yield history


def require_within_limit(searches: int) -> None:
    if searches > MAX_SEARCHES:
        raise InputError(
            f"a job takes at most {MAX_SEARCHES:,} searches, counting each move that is valued: "
            "divide the positions between several jobs"
        )
