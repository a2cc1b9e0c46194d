"""Warns when a job's results are weaker evidence than its number of games suggests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from plyworks.kinds.tournament.stored import Outputs
from plyworks_workers.tournaments.schedule import Schedule
from plyworks_workers.tournaments.stored import StoredGame

_SHARE_DECIDED_BY_SEAT = 0.9
_GAMES_TO_BLAME_AN_OPENING = 6
_GAMES_LOOKED_AT = 5000


def repeated_games(outputs: Outputs) -> Iterator[str]:
    sampled, games = sum(outputs.sample.values()), outputs.totals["games"]
    if repeats := sampled - len(outputs.sample):
        how_many = f"{repeats:,}" if sampled == games else f"About {repeats / sampled:.1%}"
        yield (
            f"{how_many} of the {games:,} games repeated an earlier game move for move. A repeat "
            "tells nothing new, and narrows no error bar: give more openings, or more random plies."
        )


def reused_openings(outputs: Outputs) -> Iterator[str]:
    settings = outputs.settings
    different = settings["different_openings"]
    needed = settings["pairs"] * settings["rounds"]
    if settings["sprt"]:  # Its cap is seldom reached.
        needed = outputs.totals["games"] // 2
    if different is not None and different < needed:
        yield (
            f"Openings are reused: {needed:,} are needed, and there "
            f"{'is only 1' if different == 1 else f'are only {different:,} different ones'}. Games "
            "from one opening are alike, so the result holds only for these openings."
        )


def deciding_openings(outputs: Outputs, games: Iterable[tuple[int, StoredGame]]) -> Iterator[str]:
    complete = [pairs for pairs in outputs.pairs if pairs.is_complete]
    total = sum(pairs.times for pairs in complete)
    decided = sum(it.times for it in complete if _one_seat_won({s for _, s in it.games}))
    if total > 1 and decided >= _SHARE_DECIDED_BY_SEAT * total:
        share = "every pair" if decided == total else f"{decided:,} of the {total:,} pairs"
        yield (
            f"The openings decided {share}: the same seat won whoever sat in it, so the pair was "
            "split and says nothing about strength. Use more balanced openings, or lower limits."
        )
    elif listed := outputs.settings["listed_openings"]:
        schedule = Schedule(*outputs.settings["schedule"])
        endings = defaultdict(list)
        for index, game in takewhile(lambda numbered: numbered[0] < _GAMES_LOOKED_AT, games):
            endings[schedule.fixture(index).opening % listed].append(game.scorers)
        blamed = [
            str(opening)
            for opening, scorers in sorted(endings.items())
            if len(scorers) >= _GAMES_TO_BLAME_AN_OPENING and _one_seat_won(set(scorers))
        ]
        if blamed:
            rest = f" and {len(blamed) - 10:,} more" if len(blamed) > 10 else ""
            yield (
                "Some openings decided every pair that was played from them, with the same seat "
                f"winning each game: {', '.join(blamed[:10])}{rest} (counted from 0)."
            )


def forfeits(outputs: Outputs) -> Iterator[str]:
    for number, name in enumerate(outputs.settings["names"]):
        if reasons := outputs.totals["forfeits"].get(str(number)):
            count = sum(reasons.values())
            causes = ", ".join(f"{reason} {times:,}" for reason, times in sorted(reasons.items()))
            crash = outputs.totals.get("crashes", {}).get(str(number))
            first = f"It crashed in game {crash[0]} with {crash[1]!r}. " if crash else ""
            yield (
                f"{name} forfeited {count:,} game{'s' * (count > 1)} ({causes}). {first}Each "
                "game's record has the details and the end of its standard error."
            )


def disputed_claims(outputs: Outputs) -> Iterator[str]:
    if found := outputs.totals.get("disputes"):
        names, count, (index, ply) = outputs.settings["names"], found["games"], found["first"]
        ranked = sorted((-times, int(it)) for it, times in found["contestants"].items())
        who = ", ".join(f"{names[it]} played in {-times:,}" for times, it in ranked[:5])
        yield (
            f"In {count:,} game{'s' * (count > 1)}, two players both claimed a forced win, or both "
            f"a forced loss ({who}). One of them reports a false score, or threw its win away. "
            f"The first is game {index}, after {ply} plies."
        )


def _one_seat_won(endings: set[int]) -> bool:
    return len(endings) == 1 and min(endings).bit_count() == 1
