"""Short games with known endings, and tables at each stage."""

from plyworks.play.lobby import seating
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.session import Reply
from plyworks_engine.games.kamisado.game import open_game
from plyworks_engine.values.findings import Limits

WON = "f1f6 h8h7 f6h8"
LOST = "e1h4 d8d3 f1f2 d3f1"
BLOCKED = "e1e7 b8g3"  # Seat 1's pink tower must pass.
DEADLOCK = "h1h2 f8f4 g1a7 f4d2"  # Seat 2 wins under the ladder rules, and seat 1 under official.


def play_out(duel, moves, now=0):
    for move in moves.split():
        if turn := duel.engine_turn():
            duel.take_reply(turn, Reply(move, 0), now)
        else:
            duel.play(move, now)
    return duel


def winning_move(engine, position_text):
    found = engine.analyse(open_game().parse_position(position_text), "prove", Limits())
    assert found.proved == "win"
    return found.pv[0]


def seated(seats=2, clock="3:2", engines=0, seed=1):
    table = LobbyTable.create(seats, clock)
    table.seed = seed
    for number in range(seats):
        is_person = number < seats - engines
        table.join(
            seating.person(f"P{number}", f"s{number}") if is_person else seating.engine(1), 0
        )
    return table


def in_play(armies, clock="3:2"):
    table = seated(armies.count("/") + 1, clock)
    for player, army in zip(table.players, armies.split("/"), strict=True):
        table.choose_army(player, army, 0)
    for player in table.players:
        table.give_supers(player, player.army, True, 0)
    return table
