"""A UGI or UCI engine that searches positions in place of ours."""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.api.game import Position
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.move_values import one_move_earlier
from plyworks_engine.values.scores import Verdict, final_score
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.errors import Misconduct, PlayerError, SettingError
from plyworks_workers.players.outside.bot import DEFAULT_TIMEOUT
from plyworks_workers.players.settings import Player, folded
from plyworks_workers.players.ugi.dialects import UCI
from plyworks_workers.players.ugi.lines import read_best_move, write_position
from plyworks_workers.players.ugi.orders import one_line
from plyworks_workers.players.ugi.player import UgiBot
from plyworks_workers.players.ugi.search_output import SearchOutput
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.mate_claims import LARGEST_ESTIMATE, one_ply_longer

_MARGIN = 10.0  # Seconds. No game hangs on them, so a busy machine is forgiven.
_FEWEST_NODES_A_SECOND = 100_000
_MOST_GROWTH = 3  # A depth may take this many times as long as all those before it.
_IGNORES_SEARCHMOVES = "it does not keep to the moves of `go searchmoves`"


def program_identity(player: Player, version: str) -> str:
    """All that an analyst's values depend on. Where its program lies does not count."""
    parts = [version, player["command"][1:], player.get("options", {})]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


class Analyst:
    """Every search is a new game to the engine, so none depends on those before it."""

    def __init__(self, bot: UgiBot) -> None:
        self._bot = bot
        self._was_asked = False
        self._warnings: dict[str, str] = {}  # One of each kind.
        self._output: SearchOutput | None = None

    def about(self) -> dict[str, Any] | None:
        """Who has answered, for the planner. None if the engine was never asked."""
        bot = self._bot
        if not self._was_asked:
            return None
        return {
            "identity": program_identity(bot.player, bot.version or ""),
            "id": bot.identity.get("name", "")[:200],
            "version": bot.version,
            "warnings": {it: it for it in bot.notices} | self._warnings,
        }

    def can_keep_to_moves(self, position: Position) -> bool:
        """UCI has `go searchmoves`. A UGI engine shows it by an option that goes with it."""
        self._begin(position)
        return self._bot.dialect is UCI or bool({"searchmoves", "multipv"} & {*self._bot.declared})

    def so_far(self) -> Finding | None:
        """The running search's latest line, for its seat to move. Any thread may ask."""
        output = self._output
        return next(iter(output.findings(None, 1)), None) if output else None

    def value(
        self, position: Position, seat: int, limits: Limits, history: History | None = None
    ) -> Finding:
        """Searches for any seat. With three, the history must end with that seat's move."""
        if is_broken_off(position):
            return Finding(0, (), 0, None, None, 0, True)
        if (score := final_score(position, seat)) is not None:
            verdict: Verdict = "win" if score > 0 else "loss" if score < 0 else "draw"
            return Finding(score, (), 0, verdict, 0, 0, True)
        if position.seat == seat or position.seats == 2:
            found = self.best_lines(position, limits, history)
            return found if position.seat == seat else found._replace(score=-found.score)

        # The next seat's score says nothing of the mover's, so the mover is held to its move.
        assert history is not None
        before, move = history.earlier_positions(position.game)[-1], history.moves.split()[-1]
        deeper = limits._replace(depth=None if limits.depth is None else limits.depth + 1)
        found = self.best_lines(before, deeper, history.without_last_move(), among=[move])
        if found.pv[0] != move:
            raise self._refusal(f"value moves among three seats: {_IGNORES_SEARCHMOVES}")
        return found._replace(pv=found.pv[1:], depth=max(found.depth - 1, 0))

    def best_lines(
        self,
        position: Position,
        limits: Limits,
        history: History | None = None,
        lines: int = 1,
        among: Sequence[str] | None = None,
    ) -> Finding:
        """Searches a position whose game is not over, for the seat to move."""
        if lines == 1:
            return self._ask(position, limits, history, 1, among)[0]
        self._begin(position)
        moves, fixed = among or position.legal_moves(), self._bot.player.get("options", {})
        has_multipv = "multipv" in self._bot.declared.keys() - map(folded, fixed)
        limits = limits if has_multipv else limits.divided(min(lines, len(moves)))
        found = self._ask(position, limits, history, lines, among)
        left = [] if has_multipv else [it for it in moves if it not in {f.pv[0] for f in found}]
        while left and len(found) < lines:
            found += self._ask(position, limits, history, 1, left)
            if found[-1].pv[0] not in left:
                raise self._refusal(
                    f"give several lines: it has no MultiPV, and {_IGNORES_SEARCHMOVES}"
                )
            left.remove(found[-1].pv[0])
        return found[0]._replace(nodes=sum(it.nodes for it in found), lines=tuple(found))

    def _ask(
        self,
        position: Position,
        limits: Limits,
        history: History | None,
        lines: int,
        among: Sequence[str] | None,
        may_retry: bool = True,
    ) -> list[Finding]:
        bot = self._bot
        try:
            self._begin(position)
            found = self._search(position, limits, history, lines, among)
        except Misconduct as misconduct:
            stderr = bot.note(misconduct, is_out=True)
            if may_retry and misconduct.reason == "crash":
                return self._ask(position, limits, history, lines, among, may_retry=False)
            last_words = f". The end of its standard error:\n{stderr}" if stderr else ""
            raise PlayerError(
                f"engine {bot.player['name']!r} failed on the position {position.text!r}: "
                f"{misconduct}{last_words}"
            ) from None
        finally:
            self._output = None
        is_finished = limits.depth is not None and limits.nodes is None
        return [it._replace(finished=is_finished) for it in found]

    def _begin(self, position: Position) -> None:
        bot = self._bot
        if not bot.process:
            try:
                bot.begin(GameInProgress(position, [bot.player], None), position.seat, seed=0)
            except Misconduct as misconduct:
                message = f"engine {bot.player['name']!r} did not start again: {misconduct}"
                raise PlayerError(message) from None
        self._was_asked = True

    def _search(
        self,
        position: Position,
        limits: Limits,
        history: History | None,
        lines: int,
        among: Sequence[str] | None,
    ) -> list[Finding]:
        bot, process = self._bot, self._bot.running
        wait = bot.wait_to_start(f"answer to `{bot.dialect.new_game}` and `isready`")
        if (multipv := bot.declared.get("multipv")) is not None:
            bot.tell("multipv", str(min(lines, multipv.most or lines)), wait)
        if among is None and "searchmoves" in bot.declared:
            among = position.legal_moves()
        # One write spares a round trip. Whatever comes before `readyok` is of an earlier search.
        where = write_position(position.game, *history or (position.text, ""))
        orders = [bot.dialect.new_game, "isready", where]
        process.begin_turn()
        process.send("\n".join(map(one_line, [*orders, _go_line(limits, among)])), wait)
        bot.expect("readyok", wait)

        output = self._output = SearchOutput(position)
        written = self._read_search(output, limits)
        if bot.player.get("restart"):
            bot.close()
        try:
            move = position.parse_move(written)
        except InputError as error:
            detail = f"it answered `bestmove` with {excerpt(written, 40)} ({error})"
            raise Misconduct("illegal move", detail) from None
        found = output.findings(move, lines)
        if output.illegal_line:
            warning = f"{bot.player['name']} gave lines that were cut short, as at this"
            self._warnings.setdefault("pv", f"{warning} {output.illegal_line}")
        if found and _has_ignored_nodes(found[0], limits, position):
            warning = (
                f"{bot.player['name']} stopped after {found[0].nodes:,} of {limits.nodes:,} nodes"
            )
            self._warnings.setdefault("nodes", f"{warning}. It may need a depth or a time instead.")
        return found or [self._forced_move(position, move, limits, history)]

    def _read_search(self, output: SearchOutput, limits: Limits) -> str:
        """Without a time limit, an engine has hung once it stays silent for too long."""
        bot, process, spent = self._bot, self._bot.running, 0.0
        if limits.seconds is not None:
            wait = bot.wait(limits.seconds + bot.player.get("margin", _MARGIN), "`bestmove`")
        else:
            usual = max(DEFAULT_TIMEOUT, (limits.nodes or 0) / _FEWEST_NODES_A_SECOND)
            silence = bot.player.get("timeout", usual)
            wait = bot.wait(silence, "`bestmove` or `info`")
        while not (line := process.next_line(wait)).startswith("bestmove"):
            if "score" in line:
                output.lines.append(line)
                if limits.seconds is None and wait.elapsed > silence / 100:
                    spent += wait.elapsed
                    wait = bot.wait(max(silence, _MOST_GROWTH * spent), "`bestmove` or `info`")
        process.raise_if_over_limit()
        return read_best_move(line)

    def _forced_move(
        self, position: Position, move: str, limits: Limits, history: History | None
    ) -> Finding:
        """Many engines play an only move at once, and give no score."""
        if len(position.legal_moves()) > 1 or position.seats > 2:
            raise self._refusal(f"analyse: it gave no `info … score` in {position.text!r}")
        after = self.value(
            position.after(move), position.seat, limits, history and history.then(move)
        )
        return one_move_earlier(move, after._replace(score=one_ply_longer(after.score)))

    def _refusal(self, cause: str) -> SettingError:
        return SettingError(f"engine {self._bot.player['name']!r} cannot {cause}")


def _has_ignored_nodes(finding: Finding, limits: Limits, position: Position) -> bool:
    """An engine that does not know `go nodes` may answer at once, as Ethereal 12 does."""
    if limits.nodes is None or limits.depth is not None or finding.depth > 1:
        return False
    is_open = abs(finding.score) < LARGEST_ESTIMATE and len(position.legal_moves()) > 1
    return is_open and 0 < 10 * finding.nodes < limits.nodes


def _go_line(limits: Limits, among: Sequence[str] | None) -> str:
    words = ["go"]
    if limits.depth is not None:  # Engines take a depth of 0 for no limit.
        words.append(f"depth {max(limits.depth, 1)}")
    if limits.nodes is not None:
        words.append(f"nodes {limits.nodes}")
    if limits.seconds is not None:
        words.append(f"movetime {max(round(1000 * limits.seconds), 1)}")
    return " ".join([*words, "searchmoves", *among] if among else words)
