"""The checks of a referee. Each function's name is its line in the report."""

import json
import re
from contextlib import suppress
from itertools import cycle

from plyworks_engine.api.capabilities import Matches, Rounds
from plyworks_engine.api.game import LONGEST_GAME, Outcome, Position, options_of
from plyworks_engine.conformance.sample import Breach, Sample, require
from plyworks_engine.errors import IllegalMoveError, InputError, UnreadableMoveError
from plyworks_engine.games import open_game
from plyworks_engine.values.scores import PROVED, final_score

_COLOUR = re.compile("#[0-9a-fA-F]{6}")
_NONSENSE = ("", " ", "?", "0", "-1", "a0", "é/²", "\0", "/" * 9, "9" * 5_000)


def random_games_keep_to_the_contract(sample: Sample) -> None:
    for start in cycle(sample.starts):
        if len(sample.games) >= len(sample.starts) and sum(map(len, sample.games)) >= sample.plies:
            return
        sample.games.append(game := [start])
        for position in sample.through(game):
            text, moves = position.text, position.legal_moves()
            _check_moves(position, moves)
            if moves and len(game) <= (300 if start.game.repeats else LONGEST_GAME):
                game.append(position.after(sample.random.choice(moves)))
                is_same = (position.text, position.legal_moves()) == (text, moves)
                require(is_same, "`after` must make a new position, and leave this one as it is")
        if not start.game.repeats:
            is_unique = len({it.text for it in game}) == len(game)
            require(is_unique, "a position comes again, so `repeats` must be True")
            require(game[-1].outcome, f"a game must end within {LONGEST_GAME:,} plies")


def _check_moves(position: Position, moves: list[str]) -> None:
    outcome, seats = position.outcome, range(1, position.seats + 1)
    require(position.seats in position.game.seat_counts, "`seats` must be among `seat_counts`")
    require(position.seat in seats, "`seat` must be from 1 to `seats`")
    require(isinstance(moves, list), "`legal_moves` must be a list")
    require(all(isinstance(it, str) and it.split() == [it] for it in moves), "a move is one word")
    require(len(set(moves)) == len(moves), "no move may be listed twice")
    require(bool(moves) == (outcome is None), "there must be either legal moves or an outcome")
    if outcome is None:
        require(not position.is_out(position.seat), "a seat that is out cannot be to move")
        return
    require(isinstance(outcome, Outcome), "`outcome` must be an Outcome or None")
    require((outcome.winner is None) == bool(outcome.drawn_seats), "name a winner or `drawn_seats`")
    require({outcome.winner, *outcome.drawn_seats} <= {None, *seats}, "an outcome names no seat")
    json.dumps(dict(outcome.details))


def a_text_holds_the_whole_position(sample: Sample) -> None:
    for position in sample.positions():
        text = position.text
        require(text.isprintable() and text == text.strip(), "`text` must be one trimmed line")
        again = open_game(position.game.variant).parse_position(text)
        require(again.text == text, f"`parse_position` gives {again.text!r}")
        require(again == position and hash(again) == hash(position), "equal texts must be equal")
        for name in ("seat", "outcome"):
            require(getattr(again, name) == getattr(position, name), f"`text` loses the {name}")
        require(again.legal_moves() == position.legal_moves(), "`text` loses some legal moves")
        require(position.game.split_line(text) == (position, ""), "`split_line` must read it")


def legal_moves_read_back_and_no_others_do(sample: Sample) -> None:
    others = {move for position in sample.positions(30) for move in position.legal_moves()[:3]}
    for position in sample.positions(30):
        game, moves = position.game, position.legal_moves()
        require(game.split_moves(" ".join(moves)) == moves, "`split_moves` must keep moves whole")
        for move in moves[:20]:
            require(position.parse_move(move) == move, f"`parse_move` changes {move!r}")
        if moves:
            opening = game.split_line(f"{position.text} {moves[0]}")
            require(opening == (position, moves[0]), "`split_line` must read a position and moves")
        for move in sorted(others - set(moves)):
            with suppress(IllegalMoveError, UnreadableMoveError):
                position.parse_move(move)
                raise Breach(f"`parse_move` takes the illegal move {move!r}")


def nonsense_is_refused_with_an_input_error(sample: Sample) -> None:
    for position in sample.positions(30):
        text = position.text
        cut = sample.random.randrange(len(text))
        for typed in (*_NONSENSE, text[:cut], text[cut:], f"{text[:cut]}?{text[cut + 1 :]}"):
            with suppress(InputError):
                position.game.parse_position(typed).legal_moves()
            with suppress(InputError):
                move = position.parse_move(typed)
                require(move in position.legal_moves(), f"`parse_move` takes {typed!r:.20}")


def a_mirror_image_plays_the_same(sample: Sample) -> None:
    for position in sample.positions(60):
        image, there, back = position.canonical()
        moves = position.legal_moves()
        require(image.canonical().position == image, "a canonical position must be its own")
        require(sorted(map(there, moves)) == sorted(image.legal_moves()), "the moves differ")
        require([back(there(it)) for it in moves] == moves, "moves must map there and back")
        require(image.seat == position.seat, "the seat to move differs")
        require(final_score(image, 1) == final_score(position, 1), "the outcome differs")
        for move in sample.random.sample(moves, min(len(moves), 2)):
            both = (position.after(move), image.after(there(move)))
            is_same = len({it.canonical().position.text for it in both}) == 1
            require(is_same, f"{move!r} and its image {there(move)!r} lead to different positions")


def every_position_can_be_drawn(sample: Sample) -> None:
    for position in sample.positions(20):
        diagram, clicks = position.diagram(), {"", *position.legal_moves()}
        has_board = diagram.rows[0] if diagram.rows else diagram.text.strip()
        require(has_board and diagram.notes, "it needs cells or a text, and a note")
        require(not (diagram.rows and diagram.text), "it has either cells or a text")
        require(len(diagram.rank_labels) == len(diagram.rows), "each row needs one of the `ranks`")
        require(clicks.issuperset(diagram.moves), "it lists an illegal move")
        widths = {len(diagram.file_labels), *map(len, diagram.rows)}
        require(len(widths) == 1, "all rows, and the files, must be equally long")
        for cell in (cell for row in diagram.rows for cell in row):
            colours = (cell.background, *filter(None, (cell.piece_colour, cell.piece_background)))
            require(all(map(_COLOUR.fullmatch, colours)), f"colours are #rrggbb, not {colours}")
            require(len(cell.ground) <= 3 and len(cell.piece) <= 4, f"too long a text in {cell}")
            require(cell.move in clicks, f"a cell has the illegal move {cell.move!r}")
        json.dumps([position.picture(), position.game.describe(), options_of(type(position.game))])


def estimates_are_whole_numbers_short_of_a_proof(sample: Sample) -> None:
    for position in sample.unfinished(60):
        for estimate in map(position.estimate, range(1, position.seats + 1)):
            is_fit = isinstance(estimate, int) and abs(estimate) < PROVED
            require(is_fit, f"an estimate must lie within ±{PROVED:,}, and this is {estimate!r}")


def matches_can_be_played(sample: Sample) -> None:
    kind = type(sample.starts[0].game)
    for length in kind.match_lengths:
        game = kind.open(kind.match_rules)
        match = Matches.of(game).begin_match(length, game.start(game.example_armies))
        for _ in range(LONGEST_GAME):
            sample.position, moves = match.position, match.legal_moves()
            require(
                Matches.of(game).parse_match(match.text) == match,
                "`parse_match` must read its text",
            )
            require(bool(moves) == (match.winner is None), "a match has either moves or a winner")
            if not moves:
                break
            move = match.parse_move(sample.random.choice(moves))
            if match.is_between_rounds:
                is_same = Rounds.of(match.position).next_round(move) == match.after(move).position
                require(move in game.round_choices and is_same, "`next_round` must lead there too")
            match = match.after(move)


CHECKS = (
    a_text_holds_the_whole_position,
    legal_moves_read_back_and_no_others_do,
    nonsense_is_refused_with_an_input_error,
    a_mirror_image_plays_the_same,
    every_position_can_be_drawn,
    estimates_are_whole_numbers_short_of_a_proof,
    matches_can_be_played,
)
