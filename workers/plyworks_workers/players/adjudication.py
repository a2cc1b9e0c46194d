"""Adjudication: ends a game early by its players' scores, by its length, or by a proof."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from plyworks_engine.api.game import Outcome, Position
from plyworks_engine.values.findings import Limits
from plyworks_workers.players.record import BY_LENGTH, BY_PROOF, BY_SCORE, Value
from plyworks_workers.protocol.context import Context


class Adjudication(TypedDict):
    win_score: int | None
    win_moves: int
    resign_score: NotRequired[int | None]
    resign_moves: NotRequired[int]
    draw_score: int | None
    draw_moves: int
    draw_after: int
    max_plies: int | None
    proof_nodes: int | None


class Adjudicator:
    def __init__(self, rules: Adjudication, context: Context) -> None:
        self._rules = rules
        self._context = context
        self._plies = 0
        self._scores: dict[int, list[int | None]] = {}  # By seat.

    def hear(self, seat: int, value: Value | None) -> None:
        self._plies += 1
        self._scores.setdefault(seat, []).append(None if value is None else value.score)

    def verdict(
        self, position: Position, playing: tuple[int, ...], history: Sequence[Position] = ()
    ) -> Outcome | None:
        if outcome := (
            self._by_proof(position, playing, history)
            or self._by_resignation(playing)
            or self._by_score(position, playing)
        ):
            return outcome
        longest = self._rules["max_plies"]
        return Outcome(None, BY_LENGTH, playing) if longest and self._plies >= longest else None

    def _by_proof(
        self, position: Position, playing: tuple[int, ...], history: Sequence[Position]
    ) -> Outcome | None:
        if not (nodes := self._rules["proof_nodes"]):
            return None
        found = self._context.engine().analyse(
            position, "prove", Limits(nodes=nodes), keep_tables=False, history=history
        )
        self._context.raise_if_stopped()
        if found.proved == "win":
            return Outcome(position.seat, BY_PROOF)
        if found.proved is None or len(playing) > 2:  # Among three, a loss names no winner.
            return None
        if found.proved == "draw":
            return Outcome(None, BY_PROOF, playing)
        return Outcome(next(it for it in playing if it != position.seat), BY_PROOF)

    def _by_resignation(self, playing: tuple[int, ...]) -> Outcome | None:
        """A bot needs nobody's agreement to lose. Among three, that would name no winner."""
        if (bar := self._rules.get("resign_score")) and len(playing) == 2:
            for seat, rival in (playing, playing[::-1]):
                latest = self._latest((seat,), self._rules["resign_moves"])
                if latest and max(latest[seat]) <= -bar:
                    return Outcome(rival, BY_SCORE)
        return None

    def _by_score(self, position: Position, playing: tuple[int, ...]) -> Outcome | None:
        """Adjudicates by score. Every seat must agree, so that no bot wins on its own claim.

        A game that is played over UCI keeps to fastchess's conventions, so that both end a game at
        the same move. There a win waits for the loser's move.
        """
        rules, is_uci = self._rules, position.game.protocol == "uci"
        if (bar := rules["win_score"]) and (latest := self._latest(playing, rules["win_moves"])):
            hopeful = [seat for seat in playing if max(latest[seat]) > -bar]
            is_won = len(hopeful) == 1 and min(latest[hopeful[0]]) >= bar
            if is_won and not (is_uci and position.seat != hopeful[0]):
                return Outcome(hopeful[0], BY_SCORE)
        if (band := rules["draw_score"]) is not None:
            latest = self._latest(playing, rules["draw_moves"])
            if latest and all(abs(it) <= band for scores in latest.values() for it in scores):
                return Outcome(None, BY_SCORE, playing) if self._may_draw(position) else None
        return None

    def _may_draw(self, position: Position) -> bool:
        rules = self._rules
        if position.game.protocol != "uci":
            return self._plies >= rules["draw_after"]
        # The plies count from move 1, and a capture or a pawn's move begins the row of scores anew.
        quiet_plies, move_number = map(int, position.text.split()[-2:])
        plies = 2 * (move_number - 1) + position.seat - 1
        return plies >= rules["draw_after"] and quiet_plies + 1 >= 2 * rules["draw_moves"]

    def _latest(self, playing: tuple[int, ...], count: int) -> dict[int, list[int]] | None:
        """Each seat's last `count` scores, or None if any is missing."""
        latest = {
            seat: [it for it in self._scores.get(seat, [])[-count:] if it is not None]
            for seat in playing
        }
        return latest if all(len(scores) == count for scores in latest.values()) else None
