"""One game from an exported file, as the document that its job would give."""

from plyworks.inputs.text_files import FilePath, read_text
from plyworks.inputs.where import Line, Where
from plyworks.records.documents import FORMAT, GameDocument, with_positions
from plyworks.records.pgn_games import Player
from plyworks.records.reading import (
    Record,
    holds_records,
    is_chess_pgn,
    play_standard,
    read_records,
    require_same_game,
)
from plyworks_engine.errors import InputError


def read_exported(path: FilePath, index: int | None, roster: str | None) -> GameDocument:
    """Games that record no index are counted from 0. `roster` is its text."""
    lines = read_text(path).split("\n")
    try:
        if not holds_records(lines):
            raise InputError("it holds no games: export them with `plyworks games ID --out FILE`")
        records: dict[int, Record] = {}
        for place, record in enumerate(read_records(lines, is_chess_pgn(lines))):
            number = place if record.about.number is None else record.about.number
            records.setdefault(number, record)
            if number == index:
                break
        if index is None and len(records) == 1:
            (index,) = records
        if index not in records:
            listed = ", ".join(map(str, list(records)[:12])) + (", …" if len(records) > 12 else "")
            wish = "give a game's index" if index is None else f"it has no game {index}"
            raise InputError(f"{wish}: its games are {listed}")
        try:
            return _document(records[index], index, roster)
        except InputError as error:
            raise error.at(line=error.line or records[index].line) from None
    except InputError as error:
        raise error.at(file=str(path)) from None


def _document(record: Record, index: int, roster: str | None) -> GameDocument:
    if record.game is None:
        raise InputError("this record does not name its game")
    about, roster = record.about, roster or record.about.roster
    game = Where(record.game, record.rules, roster).open_game()
    require_same_game(record, game)
    if record.standard:
        play_standard(record, game, Player(game))  # Its errors name the move's own line.
    start = game.parse_position(record.start) if record.start else game.start()
    players = [*about.players, *(f"Seat {it + 1}" for it in range(len(about.players), start.seats))]
    if any(not 1 <= it["seat"] <= start.seats for it in (*about.forfeits, *about.faults)):
        raise InputError(f"a fault names a seat that a game of {start.seats} does not have")
    plies = len(game.split_moves(record.moves))
    forfeits = [it for it in record.forfeits if it[0] < plies]  # A last one only ends the game.
    document = {
        "format": FORMAT,
        "index": index,
        "game": game.name,
        **game.describe(),
        **({"roster_text": roster} if roster else {}),
        "players": players[: start.seats],
        "start": start.text,
        "moves": Line.play(start, record.moves, forfeits, across_rounds=True).moves,
        "opening_plies": about.opening_plies,
        "winner": about.winner if about.winner in range(1, start.seats + 1) else None,
        "reason": about.reason or "unfinished",
        **{key: it for key in ("forfeits", "faults") if (it := getattr(about, key))},
    }
    document = with_positions(game, document)
    if not about.reason and (outcome := game.parse_position(document["positions"][-1]).outcome):
        document |= {"winner": outcome.winner, "reason": outcome.reason}
    return document
