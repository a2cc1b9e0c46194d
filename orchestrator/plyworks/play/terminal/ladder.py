"""The Kamisado ladder in the terminal."""

import time

from plyworks.inputs.where import Line
from plyworks.play.duels.best_score import Best
from plyworks.play.duels.duel import Duel, position_of
from plyworks.play.duels.view import move_log, status
from plyworks.play.terminal.prompter import Prompter, Record, show_position
from plyworks.present.words import counted
from plyworks.terminal.output import show


class LadderRun:
    def __init__(self, best: Best, seed: int | None) -> None:
        self._best = best
        self._duel = Duel.ladder(time.monotonic())
        self._duel.seed = self._duel.seed if seed is None else seed
        show(f"The Kamisado ladder. Best: {best.read()}")
        show(f"Type a move as d1d4, or as Yellow Forward 3. {Prompter.commands()}")

    def play(self) -> None:
        prompter, duel = Prompter("kamisado"), self._duel
        while True:
            self._meet_rival(prompter)
            if duel.is_over:
                break
            self._best.raise_to(duel.score)
            show(f"You beat {duel.rival.name}. {self.summary()}")
            duel.next_rival(time.monotonic())
        show("The run is over.")
        prompter.offer_review(Line(duel.moves, list(map(position_of, duel.states))), duel.seat)

    def record(self) -> Record:
        """Of the last game."""
        duel = self._duel
        forfeits = [(len(duel.moves), duel.seat, duel.forfeit)] if duel.forfeit else []
        return Record(position_of(duel.states[0]), duel.moves, duel.seat, forfeits)

    def document(self) -> dict[str, object]:
        return {"game": "kamisado", "score": self._duel.score, "best": self._best.read()}

    def summary(self) -> str:
        return f"Score: {self._duel.score}  Best: {self._best.read()}"

    def _meet_rival(self, prompter: Prompter) -> None:
        duel, rival = self._duel, self._duel.rival
        show(
            "",
            f"Rival {rival.level}: {rival.name} looks {counted(rival.depth, 'ply', 'plies')} "
            f"ahead. You have {rival.move_seconds:.1f} seconds for each move.",
        )
        if prompter.keyboard.is_a_person and rival.level > 1:
            prompter.ask("Press Enter to begin.", None, lambda line: None)
        duel.turn_began = time.monotonic()
        while duel.winner is None:
            self._take_turn(prompter)
        if not duel.forfeit:
            show_position(duel.position)
        show(status(duel))

    def _take_turn(self, prompter: Prompter) -> None:
        duel = self._duel
        if duel.turn == "pass":
            show(status(duel))
            duel.play_pass(time.monotonic())
        elif duel.turn == "rival":
            prompter.reply(duel)
            played = move_log(duel)[-1]
            show(f"{duel.rival.name} plays {played['move']} ({played['words']}).")
        else:
            show_position(duel.position)
            show(status(duel))
            prompter.ask_move(duel.position, duel.deadline, duel.play, duel.resign)
            if duel.turn == "you":
                duel.advance(time.monotonic())
