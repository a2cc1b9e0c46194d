"""Players that do what a stored game says they did, so that the referee can run it again."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from plyworks_engine.api.game import Position
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from plyworks_workers.players.base import BasePlayer, GameInProgress
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.record import FORFEIT_REASONS, Fault, Value
from plyworks_workers.players.settings import Player, is_outside, is_timed
from plyworks_workers.players.spot_check import Disagreement

_MOST_LIVES = 1_000


class Script:
    """A game's moves and the extras that go with them. Its plies count from the opening's start."""

    def __init__(self, moves: Sequence[str], opening_plies: int, extras: Mapping[str, Any]) -> None:
        self.moves, self.opening_plies, self._extras = moves, opening_plies, extras

    def value(self, ply: int) -> Value | None:
        score, depth, nodes, lines = (
            column[ply] if ply < len(column := self._extras.get(name, ())) else None
            for name in ("scores", "depths", "nodes", "lines")
        )
        return None if score is None else Value(score, depth or 0, nodes or 0, lines or ())

    def faults(self, seat: int) -> deque[tuple[Fault, bool]]:
        """Each with whether it is a forfeit."""
        return deque(
            (fault, name == "forfeits")
            for name in ("faults", "forfeits")
            for fault in map(Fault._make, self._extras.get(name, ()))
            if fault.seat == seat and fault.reason in FORFEIT_REASONS
        )


class ScriptedPlayer(BasePlayer):
    lives = _MOST_LIVES  # The script says which fault is its last.

    def __init__(self, player: Player, script: Script) -> None:
        super().__init__(player)
        self.version = player.get("version")
        self._script = script
        self._stderr: str | None = None  # Of the fault that it has just acted out.

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        can_err = is_outside(self.player) or is_timed(self.player)
        self._faults = self._script.faults(seat) if can_err else deque()

    def choose(self, ongoing: GameInProgress) -> str:
        ply = self._script.opening_plies + len(ongoing.moves)
        if self._faults and self._faults[0][0].ply == ply:
            fault, is_fatal = self._faults.popleft()
            self._stderr = fault.stderr
            raise Misconduct(fault.reason, fault.detail, is_fatal=is_fatal)
        if ply >= len(self._script.moves):
            raise Disagreement(f"it ends after {ply} plies, where it goes on")
        self.value = self._script.value(ply)
        for move, _ in self.value.lines if self.value else ():
            try:
                is_legal = (ongoing.match or ongoing.position).parse_move(move) == move
            except (IllegalMoveError, UnreadableMoveError):
                is_legal = False
            if not is_legal:
                raise Disagreement(f"it values the illegal move {move!r:.40} at ply {ply + 1}")
        return self._script.moves[ply]

    def note(self, misconduct: Misconduct, is_out: bool) -> str:
        stderr, self._stderr = self._stderr, None
        if stderr is None:
            raise Disagreement(f"it has an {misconduct.reason}")
        return stderr


class ScriptedRunner(GameRunner):
    """Every player follows its `script`, so it builds nothing and starts nothing."""

    script: Script

    def _player_for(self, player: Player, start: Position, taken: list[BasePlayer]) -> BasePlayer:
        return ScriptedPlayer(player, self.script)
