"""What is stored of a game that has just been played."""

from typing import Any

from plyworks_workers.players.record import GameRecord
from plyworks_workers.tournaments.distinct_openings import Opening
from plyworks_workers.tournaments.stored import StoredGame


def stored_game(
    contestants: list[int],
    opening: Opening,
    record: GameRecord,
    about_host: dict[str, Any],
    only_scores: bool,
) -> StoredGame:
    before = len(opening.moves)
    blanks, extras = [None] * before, dict(about_host)
    for name, faults in (("forfeits", record.forfeits), ("faults", record.faults)):
        if faults:
            extras[name] = [fault._replace(ply=before + fault.ply) for fault in faults]
    if record.disputed_ply is not None:
        extras["disputed_ply"] = before + record.disputed_ply
    if record.points:
        extras["match_points"] = record.points
    for place, name in enumerate(("scores",) if only_scores else ("scores", "depths", "nodes")):
        extras[name] = blanks + [value and value[place] for value in record.values or ()]
    if record.times is not None:
        extras["times"] = blanks + record.times
    if record.versions:
        extras["versions"] = record.versions
    if record.log is not None:
        extras["log"] = record.log
    scoring_seats = (record.winner,) if record.winner else record.drawn_seats
    scorers = sum(1 << (seat - 1) for seat in scoring_seats)
    moves = " ".join(opening.moves + record.moves)
    return StoredGame(contestants, opening.start, moves, before, scorers, record.reason, extras)
