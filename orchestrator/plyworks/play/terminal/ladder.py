"""The Kamisado ladder in the terminal."""

import time

from plyworks.inputs.where import Line
from plyworks.play.best import Best
from plyworks.play.duel import Duel, position_of
from plyworks.play.duel_view import move_log, status
from plyworks.play.review import review_moves
from plyworks.play.terminal.sitting import COMMANDS, Sitting, show_position
from plyworks.terminal.output import show
from plyworks.terminal.tables import counted


class LadderRun:
    def __init__(self, best: Best, seed: int | None) -> None:
        self._best = best
        self._duel = Duel.ladder(time.monotonic())
        self._duel.seed = self._duel.seed if seed is None else seed
        show(f"The Kamisado ladder. Best: {best.read()}")
        show(f"Type a move as d1d4, or as Yellow Forward 3. {COMMANDS}")

    def play(self) -> None:
        sitting, duel = Sitting("kamisado"), self._duel
        while True:
            self._meet_rival(sitting)
            if duel.is_over:
                break
            self._best.raise_to(duel.score)
            show(f"You beat {duel.rival.name}. {self.summary()}")
            duel.next_rival(time.monotonic())
        show("The run is over.")
        if duel.moves:
            sitting.ask("Review the game? [Y/n]", None, lambda line: self._review(sitting, line))

    def document(self) -> dict[str, object]:
        return {"game": "kamisado", "score": self._duel.score, "best": self._best.read()}

    def summary(self) -> str:
        return f"Score: {self._duel.score}  Best: {self._best.read()}"

    def _meet_rival(self, sitting: Sitting) -> None:
        duel, rival = self._duel, self._duel.rival
        show(
            "",
            f"Rival {rival.level}: {rival.name} looks {counted(rival.depth, 'ply', 'plies')} "
            f"ahead. You have {rival.move_seconds:.1f} seconds for each move.",
        )
        if sitting.keyboard.is_a_person and rival.level > 1:
            sitting.ask("Press Enter to begin.", None, lambda line: None)
        duel.turn_began = time.monotonic()
        while duel.winner is None:
            self._take_turn(sitting)
        if not duel.forfeit:
            show_position(duel.position)
        show(status(duel))

    def _take_turn(self, sitting: Sitting) -> None:
        duel = self._duel
        if duel.turn == "pass":
            show(status(duel))
            duel.play_pass(time.monotonic())
        elif duel.turn == "rival":
            sitting.reply(duel)
            played = move_log(duel)[-1]
            show(f"{duel.rival.name} plays {played['move']} ({played['words']}).")
        else:
            show_position(duel.position)
            show(status(duel))
            sitting.ask_move(duel.position, duel.deadline, duel.play, duel.resign)
            if duel.turn == "you":
                duel.advance(time.monotonic())

    def _review(self, sitting: Sitting, answer: str) -> None:
        if answer.lower() not in ("", "y", "yes"):
            return
        duel = self._duel
        line = Line(duel.moves, [position_of(state) for state in duel.states])
        thrown = [
            entry
            for entry in review_moves(sitting.engine, line)
            if entry["seat"] == duel.seat and entry["fault"] == "threw_win"
        ]
        for entry in thrown:
            best = entry["best"]
            distance = f" in {counted(best['plies'], 'ply', 'plies')}" if best["plies"] else ""
            show(
                f"Move {entry['number']}, {entry['move']}, threw the win away: "
                f"{best['pv'][0]} wins{distance}."
            )
        if not thrown:
            show("None of your moves threw a proved win away.")
        show(f'Every move: plyworks analyse kamisado --review --moves "{" ".join(duel.moves)}"')
