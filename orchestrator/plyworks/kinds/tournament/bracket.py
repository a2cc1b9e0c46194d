"""A knockout's bracket: who meets whom, who goes on, and how the result describes that.

Play goes in stages: a round's ties, then one more pair for those that are level, and so on. A stage
is laid out only when the one before is complete, so games have the same indexes in every run.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, TypedDict

from plyworks.results import KnockoutRound, KnockoutTie
from plyworks_workers.tournaments.stored import StoredGame, sixths

Decision = Literal["bye", "points", "extra pairs", "quicker wins", "seed"]


_NAMES = {1: "final", 2: "semi-finals", 4: "quarter-finals"}


class Tie(TypedDict):
    players: list[int]  # The better seed first. Alone, it has a bye.
    games: int
    sixths: list[int]  # Each one's points.
    plies: list[int]  # In the games that each has won.
    extra_pairs: int
    winner: int | None
    decided_by: Decision | None


class Bracket(TypedDict):
    seeds: list[int]  # The contestants, best first.
    rounds: list[list[Tie]]  # Those that have begun, each from the top of the draw.
    legs: list[list[int]]  # For consecutive games of one tie: the first index, the round, the tie.
    end: int  # Of the games that have been laid out.


def draw(seeds: Sequence[int], pairs: int) -> Bracket:
    """The best seeds get the byes, and meet each other as late as can be."""
    places = [0]
    while len(places) < len(seeds):
        places = [it for place in places for it in (place, 2 * len(places) - 1 - place)]
    bracket = Bracket(seeds=list(seeds), rounds=[], legs=[], end=0)
    _begin_round(bracket, [seeds[it] if it < len(seeds) else None for it in places], pairs)
    return bracket


def round_count(contestants: int) -> int:
    return (contestants - 1).bit_length()


def tie_of(bracket: Bracket, index: int) -> Tie:
    _, number, place = bracket["legs"][bisect_right(bracket["legs"], index, key=_first) - 1]
    return bracket["rounds"][number][place]


def count(bracket: Bracket, index: int, game: StoredGame) -> None:
    tie = tie_of(bracket, index)
    tie["games"] += 1
    for seat, contestant in enumerate(game.contestants, start=1):
        side, share = tie["players"].index(contestant), sixths(game.scorers, seat)
        tie["sixths"][side] += share
        tie["plies"][side] += len(game.moves.split()) if share == 6 else 0


def advance(bracket: Bracket, pairs: int, extra_pairs: int) -> None:
    """Once every game is in: decides what it can, and lays out the next stage if there is one."""
    ties = bracket["rounds"][-1]
    for place, tie in enumerate(ties):
        if tie["winner"] is not None:
            continue
        if tie["sixths"][0] == tie["sixths"][1] and tie["extra_pairs"] < extra_pairs:
            tie["extra_pairs"] += 1
            _lay_out(bracket, place, 1)
        else:
            side, tie["decided_by"] = _decide(tie)
            tie["winner"] = tie["players"][side]
    if len(ties) > 1 and all(tie["winner"] is not None for tie in ties):
        _begin_round(bracket, [tie["winner"] for tie in ties], pairs)


def champion(bracket: Bracket) -> int | None:
    ties = bracket["rounds"][-1]
    return ties[0]["winner"] if len(ties) == 1 else None


def _decide(tie: Tie) -> tuple[int, Decision]:
    if lead := tie["sixths"][0] - tie["sixths"][1]:
        return int(lead < 0), "extra pairs" if tie["extra_pairs"] else "points"
    if delay := tie["plies"][0] - tie["plies"][1]:
        return int(delay > 0), "quicker wins"
    return 0, "seed"


def _begin_round(bracket: Bracket, field: Sequence[int | None], pairs: int) -> None:
    ties: list[Tie] = []
    bracket["rounds"].append(ties)
    for two in zip(field[::2], field[1::2], strict=True):
        players = sorted((it for it in two if it is not None), key=bracket["seeds"].index)
        is_bye = len(players) == 1
        ties.append(
            Tie(
                players=players,
                games=0,
                sixths=[0] * len(players),
                plies=[0] * len(players),
                extra_pairs=0,
                winner=players[0] if is_bye else None,
                decided_by="bye" if is_bye else None,
            )
        )
        if not is_bye:
            _lay_out(bracket, len(ties) - 1, pairs)


def _lay_out(bracket: Bracket, place: int, pairs: int) -> None:
    bracket["legs"].append([bracket["end"], len(bracket["rounds"]) - 1, place])
    bracket["end"] += 2 * pairs


def _first(leg: list[int]) -> int:
    return leg[0]


def round_name(ties: int) -> str:
    return _NAMES.get(ties, f"round of {2 * ties}")


def rounds_survived(bracket: Bracket) -> dict[int, int]:
    """By contestant. Whoever is still in counts as having survived them all."""
    survived = dict.fromkeys(bracket["seeds"], round_count(len(bracket["seeds"])))
    for number, ties in enumerate(bracket["rounds"]):
        for tie in (it for it in ties if it["winner"] is not None):
            survived |= {it: number for it in tie["players"] if it != tie["winner"]}
    return survived


def describe(bracket: Bracket, names: Sequence[str]) -> list[KnockoutRound]:
    def described(tie: Tie) -> KnockoutTie:
        return {
            "players": [names[it] for it in tie["players"]],
            "seeds": [bracket["seeds"].index(it) + 1 for it in tie["players"]],
            "points": [it / 6 if it % 6 else it // 6 for it in tie["sixths"]],
            "games": tie["games"],
            "winner": None if tie["winner"] is None else names[tie["winner"]],
            "decided_by": tie["decided_by"],
        }

    return [
        {"round": number, "name": round_name(len(ties)), "ties": list(map(described, ties))}
        for number, ties in enumerate(bracket["rounds"], start=1)
    ]
