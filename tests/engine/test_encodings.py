"""Each game's numbering and observations. The readers here follow the tables in the docs."""

from random import Random

import chess
import numpy as np
import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.api.match_position import MatchPosition, round_of
from plyworks_engine.api.observations import encoding_of, legal_mask, move_of, observation
from plyworks_engine.conformance import check_game
from plyworks_engine.errors import IllegalMoveError, InputError
from plyworks_engine.games import open_game
from plyworks_engine.games.kamisado.board import ANY_COLOUR, Towers
from plyworks_engine.games.kamisado.encoding import KamisadoEncoding
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.games.specdescent.armies import Piece, in_order
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.games.specdescent.state import Side
from tests.support.plugins import ROOT

LADDER, OFFICIAL = (open_game(Variant("kamisado", it)) for it in ("ladder", "official"))
SPECDESCENT = open_game(Variant("specdescent"))
UNUSUAL = open_game(
    Variant("specdescent", None, (ROOT / "examples" / "rosters" / "unusual.toml").read_text())
)
CHESS, CHESS960 = (open_game(Variant("chess", it)) for it in ("standard", "chess960"))
SPECIAL_MOVES = "r3k2r/1P4P1/8/2pP4/4p3/8/1p1P1P2/R3K2R w KQkq c6 0 2"


def marathon(random):
    return MatchPosition(OFFICIAL.begin_match("marathon", OFFICIAL.random_setup(random)))


STARTS = {
    "ladder": LADDER.random_setup,
    "official": OFFICIAL.random_setup,
    "marathon": marathon,
    "two seats": SPECDESCENT.random_setup,
    "three seats": lambda random: SPECDESCENT.random_setup(random, 3),
    "unusual roster": UNUSUAL.random_setup,
    "unusual roster for three": lambda random: UNUSUAL.random_setup(random, 3),
    "chess": lambda random: CHESS.parse_position(SPECIAL_MOVES),
    "chess960": CHESS960.random_setup,
}
every_kind = pytest.mark.parametrize("kind", STARTS)


def positions(kind, count=500):
    random, found = Random(kind), []
    while len(found) < count:
        found.append(position := STARTS[kind](random))
        for _ in range(12 if kind == "chess" else count):
            if moves := position.legal_moves():
                found.append(position := position.after(random.choice(moves)))
    return found


def read_kamisado(game, planes, seat):
    cells = (planes if seat == 1 else planes[::-1, ::-1]).reshape(64, -1)
    squares = np.roll(cells[:, :16].argmax(axis=0), 8 * (seat - 1)).tolist()
    towers = Towers(tuple(squares), tuple(cells[squares, 16].tolist()))
    movers, winners = (np.flatnonzero(cells[squares, plane]).tolist() for plane in (17, 18))
    if winners:
        return towers, winners[0]
    forced = ANY_COLOUR if len(movers) == 8 else movers[0] % 8
    return KamisadoPosition(game, towers, movers[0] // 8 + 1, forced)


def read_specdescent(game, planes):
    quiet, observer = planes[0, 0, 1:3].tolist()
    cells = np.rot90(planes, (0, 2, 1)[observer - 1]).reshape(64, -1)
    letters, sides, to_move = sorted(game.roster.types), {}, None
    width = 4 + 3 * len(letters)
    seats = (cells.shape[1] - 3) // width
    for turn in range(seats):
        seat, own = (observer - 1 + turn) % seats + 1, cells[:, 3 + turn * width :]
        pieces = []
        for number, letter in enumerate(letters):
            placed, (held, level) = own[:, 4 + 3 * number], own[0, 5 + 3 * number :][:2].tolist()
            pieces += [Piece(letter, int(cells[it, 0]), it) for it in placed.nonzero()[0].tolist()]
            pieces += [Piece(letter, 0 if copy else level) for copy in range(held)]
        trail = frozenset(own[:, 0].nonzero()[0].tolist())
        sides[seat] = Side(in_order(pieces, game.roster), trail, *own[0, 2:4].tolist())
        to_move = seat if own[0, 1] else to_move
    return SpecDescentPosition(game, tuple(it for _, it in sorted(sides.items())), to_move, quiet)


def read_chess(game, planes):
    clock, is_to_move, is_black = planes[0, 0, 14:].tolist()
    cells = (planes[::-1] if is_black else planes).reshape(64, -1)
    board = chess.Board(None, chess960=game.is_960)
    for square, plane in np.argwhere(cells[:, :12]).tolist():
        board.set_piece_at(square, chess.Piece(plane % 6 + 1, (plane < 6) != is_black))
    board.castling_rights = sum(1 << it for it in cells[:, 12].nonzero()[0].tolist())
    board.ep_square = next(iter(cells[:, 13].nonzero()[0].tolist()), None)
    board.turn, board.halfmove_clock = is_to_move != is_black, clock
    return board


@every_kind
def test_each_seats_moves_and_actions_are_one_to_one_in_all_positions(kind):
    numbered = set()
    for position in positions(kind):
        moves, mask = position.legal_moves(), legal_mask(position)
        actions = encoding_of(position.game, position.seats).legal_actions(position)
        assert mask.nonzero()[0].tolist() == sorted(actions)
        assert not moves or move_of(position, np.int32(actions[-1])) == moves[-1]
        numbered |= {(position.seat, *it) for it in zip(moves, actions, strict=True)}
    assert len({(seat, move) for seat, move, _ in numbered}) == len(numbered)
    assert len({(seat, action) for seat, _, action in numbered}) == len(numbered)


@every_kind
def test_any_seats_observation_gives_the_whole_position_back(kind):
    for number, position in enumerate(positions(kind)):
        seat, game = number // 2 % position.seats + 1, position.game
        planes = observation(position, seat)
        if game.name == "specdescent":
            assert read_specdescent(game, planes) == position
        elif game.name == "chess":
            assert read_chess(game, planes).fen().split()[:5] == position.text.split()[:5]
        else:
            board = round_of(position)
            whole = (board.towers, board.winning_tower) if board.outcome else board
            assert read_kamisado(game, planes, seat) == whole
            points = position.match.points if kind == "marathon" else (15, 15)
            needed = [max(15 - points[side], 0) for side in (seat - 1, 2 - seat)]
            assert (planes[..., 19:] == needed).all()


def test_the_samples_have_the_rare_moves():
    def moves(kind):
        return {move for position in positions(kind) for move in position.legal_moves()}

    assert {"pass", "left", "right"} < moves("marathon")
    assert any(it.is_push(move) for it in positions("marathon") for move in it.legal_moves())
    assert {"e1g1", "e8c8", "d5c6", "b7a8n", "b2a1q"} < moves("chess")
    assert any(len(it.seats_left) == 2 for it in positions("three seats"))
    assert any(side.wait for it in positions("three seats") for side in it.sides)


@pytest.mark.parametrize(
    ("game", "seats", "shape", "actions", "numbers"),
    [
        (LADDER, 2, (8, 8, 21), 507, {"a1a2": 0, "g7h8": 501, "pass": 504, "right": 506}),
        (SPECDESCENT, 2, (8, 8, 47), 5060, {"B@a1": 0, "S3@h8": 1535, "a1b1": 1536, "a1b1s": 3328}),
        (SPECDESCENT, 3, (8, 8, 69), 5060, {"B1@b1": 65, "h8g8": 3327, "h8g8s": 5059}),
        (CHESS, 2, (8, 8, 17), 1880, {"a1b1": 0, "h8g8": 1791, "a7a8n": 1792, "h7h8q": 1879}),
    ],
)
def test_version_1_keeps_its_numbers(game, seats, shape, actions, numbers):
    encoding, start = encoding_of(game, seats), game.random_setup(Random(1), seats)
    assert (encoding.version, encoding.shape, encoding.actions) == (1, shape, actions)
    assert {move: encoding.action(start, move) for move in numbers} == numbers


@pytest.mark.parametrize(
    ("start", "moves"),
    [
        (LADDER.start(), ["a1a5", "h8h4"]),
        (CHESS.start(), ["b1c3", "b8c6"]),
        (SPECDESCENT.start("RN/RN/RN"), ["R@b1", "R@g8", "R@a7"]),
    ],
)
def test_a_move_has_the_same_number_as_each_seat_sees_it(start, moves):
    encoding, position, actions = encoding_of(start.game, start.seats), start, set()
    for move in moves:
        actions.add(encoding.action(position, move))
        position = position.after(position.legal_moves()[0])
    assert len(actions) == 1


def test_openspiel_keeps_its_own_actions_and_tensor():
    position = open_game(Variant("openspiel", "connect_four")).start().after("3")
    assert legal_mask(position).tolist() == position.state.legal_actions_mask()
    for seat in (1, 2):
        seen = observation(position, seat)
        assert seen.shape == (3, 6, 7)
        assert seen.ravel().tolist() == position.state.observation_tensor(seat - 1)


def test_bad_actions_and_seats_are_refused():
    start = LADDER.start()
    for action in (-1, 504, 507, 10**30):
        with pytest.raises(IllegalMoveError, match=f"illegal action {action} in position"):
            move_of(start, action)
    for action in (None, "a1a2", 0.0):
        with pytest.raises(InputError, match="an action is a whole number"):
            move_of(start, action)
    with pytest.raises(InputError, match="there is no seat 3"):
        observation(start, 3)


@pytest.mark.parametrize(
    ("faults", "complaint"),
    [
        ({"action": lambda *_: 0}, "two legal moves have the same action"),
        ({"action": lambda *_: 507}, "an action must be from 0 to 506"),
        ({"legal_actions": lambda *_: []}, "`legal_actions` must agree"),
        ({"observe": lambda *_: [0]}, "must give 1,344 numbers"),
        ({"observe": lambda *_: [0] * 1344}, "but other legal actions"),
        ({"observe": lambda *_: [0.5] * 1344}, "uint8 cannot hold"),
        ({"bounds": (0, 1)}, "within the `bounds`"),
    ],
)
def test_check_game_finds_a_broken_encoding(faults, complaint):
    broken = type("Broken", (KamisadoEncoding,), faults)
    game = type("Game", (Kamisado,), {"encoding": lambda *_: broken()}).open()
    verdicts = check_game([game.start()], plies=20)
    assert complaint in next(it for it in verdicts if it.status == "failed").detail
