"""The seats that left a review's games, which no move tells of. They are the input `forfeits`."""

from collections.abc import Iterator, Sequence

from plyworks.inputs.where import Line
from plyworks.records.reading import Record
from plyworks.results import ReviewedForfeit
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks_workers.protocol import records

_INPUT = "forfeits"


def forfeits_in(record: Record, stretches: Sequence[Line]) -> Iterator[ReviewedForfeit]:
    about, seats = record.about, stretches[0].positions[0].seats
    # Among three, each forfeit ends a stretch. Between two, one ends the game.
    cut_short = iter(stretches if seats > 2 else ())
    listed = (it for it in about.forfeits if 1 <= it["seat"] <= seats)
    for forfeit in sorted(listed, key=lambda it: it["ply"])[: seats - 1]:
        seat, left = forfeit["seat"], next(cut_short, stretches[-1]).positions[-1]
        yield {
            "line": record.line,
            "ply": forfeit["ply"],
            "seat": seat,
            "player": about.players[seat - 1][:100] if seat <= len(about.players) else None,
            "reason": forfeit["reason"][:100],
            "position": left.text,
        }


def with_forfeits(submission: Submission, forfeits: list[ReviewedForfeit]) -> Submission:
    if forfeits:
        submission.inputs[_INPUT] = records.pack(forfeits)
    return submission


def read_forfeits(store: JobStore, job: JobRecord) -> list[ReviewedForfeit]:
    return store.read_part(job.id, "input", _INPUT) or []
