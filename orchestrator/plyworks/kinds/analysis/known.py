"""What the cluster has already proved of the positions that a scored search is asked about.

It is looked up once, as the job is submitted, so that a result never changes afterwards.
"""

from collections.abc import Sequence

from plyworks.kinds.analysis.stored import CHUNK, Entry
from plyworks.results import Known
from plyworks.store.jobs import PROVED_BEFORE, JobStore, Submission
from plyworks_engine.api.game import Game, Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding
from plyworks_engine.values.move_values import move_value, position_value
from plyworks_workers.protocol import records
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.proofs import has_proofs, proved_before
from plyworks_workers.queue.connection import Redis
from plyworks_workers.queue.task_store import RedisTaskStore

_FEW_POSITIONS = 10  # Only so many are worth a look at each of their moves.


def known_of(redis: Redis, position: Position, through_moves: bool = False) -> Known | None:
    memory = RedisTaskStore(redis)
    [known] = _look_up(memory, [position], through_moves and has_proofs(memory, position.game))
    return known


def note_known(store: JobStore, submission: Submission) -> None:
    """Adds an input for each chunk of entries of which something is known."""
    settings = submission.settings
    if settings["mode"] != "score" or settings["fresh"]:
        return
    game, memory = open_game(Variant(*settings["variant"])), RedisTaskStore(store.redis)
    count, has_any = settings["entries"], has_proofs(memory, game)
    if count > CHUNK and not has_any:
        return
    for chunk, start in enumerate(range(0, count, CHUNK)):
        entries = map(Entry.load, records.unpack(submission.inputs[f"entries:{chunk}"]))
        asked = {n: it for n, entry in enumerate(entries, start) if (it := _bare(game, entry))}
        found = _look_up(memory, list(asked.values()), has_any and count <= _FEW_POSITIONS)
        if known := [pair for pair in zip(asked, found, strict=True) if pair[1]]:
            submission.inputs[f"{PROVED_BEFORE}{chunk}"] = records.pack(known)


def read_known(store: JobStore, job_id: str, chunk: int) -> dict[int, Known]:
    """By the number of the entry."""
    return dict(store.read_part(job_id, "input", f"{PROVED_BEFORE}{chunk}") or ())


def _bare(game: Game, entry: Entry) -> Position | None:
    """The entry's position, unless a match's points or a repetition could outweigh a proof."""
    if entry.outcome or entry.is_in_match:
        return None
    position = game.parse_position(entry.position)
    return None if entry.history and History(*entry.history).changes_value(position) else position


def _look_up(
    memory: RedisTaskStore, positions: Sequence[Position], through_moves: bool
) -> list[Known | None]:
    found = proved_before(memory, positions)
    if through_moves:
        found = [it or _by_its_moves(memory, at) for it, at in zip(found, positions, strict=True)]
    return [
        {"proved": it.proved, "plies": it.plies, "best_move": next(iter(it.pv), None)}
        if it and it.proved
        else None
        for it in found
    ]


def _by_its_moves(memory: RedisTaskStore, position: Position) -> Finding | None:
    """A job that values every move proves the positions after them, and not the one before."""
    moves = position.legal_moves()
    found = proved_before(memory, [position.after(it) for it in moves], position.seat)
    return position_value(
        [it and move_value(move, it, "prove", False) for move, it in zip(moves, found, strict=True)]
    )
