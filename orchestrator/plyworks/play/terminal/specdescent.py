"""SpecDescent against the engine in the terminal, by the lobby's rules."""

import time
from random import Random

from plyworks.inputs.where import outcome_document
from plyworks.play.lobby import seating
from plyworks.play.lobby.armies import random_army, read_army
from plyworks.play.lobby.table import LobbyTable, clock_name
from plyworks.play.lobby.timed_game import TimedGame, first_drop_seconds
from plyworks.play.lobby.view import exit_sentence, points, result_sentence
from plyworks.play.terminal.prompter import Prompter, Record, show_position
from plyworks.terminal.output import show
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, ARMY_SIZE


class EngineGame:
    def __init__(self, table: LobbyTable, level: int, army: str | None, seed: int | None) -> None:
        if army is not None:
            read_army(army, table.seats, table.roster)
        table.seed = table.seed if seed is None else seed
        self._table = table
        self._army = army
        self._you = seating.Player(name="You")
        self._engines = [seating.engine(level) for _ in range(table.seats - 1)]

    def play(self) -> None:
        prompter, table = Prompter("specdescent"), self._table
        for player in (self._you, *self._engines):
            table.join(player, time.monotonic())
        show(
            f"SpecDescent on a clock of {clock_name(table.control)}, with "
            f"{first_drop_seconds(table.control):g} extra seconds for the first drop. "
            f"You have drawn seat {table.seat_of(self._you)}."
        )
        self._choose_army(prompter)
        assert table.game
        show(f"The armies are {table.game.armies}.")
        show("Type a drop as R2@d4, a move as d4d7 and a Super as d4e5s.")
        show(prompter.commands(hints=True))
        while not (table.is_over or table.game.position.is_out(table.seat_of(self._you))):
            self._take_turn(prompter, table.game)
        show_position(table.game.position)

    def record(self) -> Record | None:
        if (game := self._table.game) is None:
            return None
        left = [(it.ply, it.seat, it.reason) for it in game.exits if it.reason != "captured"]
        start = game.position.game.start(game.armies)
        return Record(start, game.moves, self._table.seat_of(self._you), left)

    def document(self) -> dict[str, object]:
        table, game = self._table, self._table.game
        return {
            "game": "specdescent",
            "seat": table.seat_of(self._you) if table.players else None,
            "armies": game.armies if game else None,
            "moves": game.moves if game else [],
            "exits": [it.model_dump() for it in game.exits] if game else [],
            "outcome": outcome_document(game.position) if game else None,
            "points": points(table),
        }

    def summary(self) -> str:
        table = self._table
        if table.game and table.game.position.is_out(table.seat_of(self._you)):
            return "You have lost."
        if table.game and table.game.position.seats_left == (table.seat_of(self._you),):
            return "You have won."
        return result_sentence(table) or "The game was left unfinished."

    def _choose_army(self, prompter: Prompter) -> None:
        table, you = self._table, self._you
        example = random_army(table.seats, table.roster, Random(table.seed))

        def choose(line: str) -> None:
            table.choose_army(you, line or example, time.monotonic())

        def give(line: str) -> None:
            table.give_supers(you, line or you.army or "", True, time.monotonic())

        if self._army:
            choose(self._army)
        else:
            show(
                f"Choose {ARMY_SIZE[table.seats]} pieces that cost {ARMY_PRICE[table.seats]} at "
                f"most: {table.roster.price_list()}.",
                "A digit after a letter gives that piece a Super of that level, for one piece "
                "of each type.",
            )
            prompter.ask(f"Your army (Enter for {example}):", table.phase_ends, choose)
        table.advance(time.monotonic())
        if table.phase == "supers" and (self._army or not (you.army or "").isalpha()):
            give("")
        elif table.phase == "supers":
            prompt = f"Type {you.army} again with its Supers' digits (Enter for none):"
            prompter.ask(prompt, table.phase_ends, give)
            table.advance(time.monotonic())

    def _take_turn(self, prompter: Prompter, game: TimedGame) -> None:
        table, you = self._table, self._you
        seat, exits = game.position.seat, len(game.exits)
        if table.engine_turn():
            prompter.reply(table)
            show(f"Seat {seat} plays {game.moves[-1]}.")
        else:
            show_position(game.position)
            clocks = (f"seat {it} {game.clocks[it - 1]:.0f} s" for it in game.position.seats_left)
            show(f"You are seat {seat}. Clocks: {', '.join(clocks)}.")
            prompter.ask_move(
                game.position,
                game.flag_falls,
                lambda move, now: table.play(you, move, now),
                lambda now: table.resign(you, now),
                hints=True,
            )
            table.advance(time.monotonic())
        show(*(exit_sentence(table, it) for it in game.exits[exits:]))
