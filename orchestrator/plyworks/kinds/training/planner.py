"""Plans a training's rounds: self-play, a fit, and a match against the best weights so far.

A round is self-play, a fit, and a match of the fitted weights against the best so far. Self-play
for the next round goes on during the fit, so that no worker waits. A match's games are learnt from
too. Each fit goes on from the last one, kept or not, so that gains too small to show add up.

Rounds are kept for having won, so their sum flatters. A closing match of the best weights against
the first ones measures the gain afresh.
"""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from plyworks.jobs.planner import JobFailure, Planner, Progress, task_seconds
from plyworks.kinds.training.specification import TrainingSpecification
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.protocol.files import batch_entry, weights_entry

_Z_95 = 1.959964

SUMMARY = "summary"

_MATCHES, _CLOSING = 0.25, 0.05  # Parts of the budget. The rest is for self-play and the fits.
_USABLE_TIME = 0.96  # The last fit comes on top.
_FIT_TIME = 0.4  # The most that a fit may take, as a part of a round's time.
_LEAST_FIT = 5.0  # Seconds. Without a time, all but the last get this or half their games' time.

# A fit learns from the games of the later rounds so far, within a bound on its worker's memory.
_REMEMBERED = 0.7
_MOST_PLIES = 4_000_000
_LESSONS_A_PLY = 6  # For each new ply.
_MOST_LESSONS = 30_000_000
_MOST_OPENINGS = 500  # In a task.


@dataclass
class Match:
    """Sums over its openings, of the challenger's mean share of the point from every seat."""

    openings: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, shares: list[float]) -> None:
        self.openings += len(shares)
        self.total += sum(shares)
        self.squares += sum(it * it for it in shares)

    def verdict(self, seats: int) -> dict[str, Any]:
        """The challenger is kept if it leads by more than a standard error.

        Two imagined openings, which together are level, keep a short or a perfect match finite.
        """
        par, count = 1 / seats, self.openings + 2
        share = (self.total + 2 * par) / count
        variance = (self.squares + 2 * par) / count - share**2
        error = math.sqrt(variance / count)

        def elo(part: float) -> float:
            part = min(max(part, 0.001), 0.999)
            return 400 * math.log10((seats - 1) * part / (1 - part))

        return {
            "score": round(self.total / max(self.openings, 1), 4),
            "elo": round(elo(share), 1) + 0.0,
            "elo_95": round((elo(share + _Z_95 * error) - elo(share - _Z_95 * error)) / 2, 1),
            "kept": share - par > error,
        }


@dataclass
class Spent:
    games: int = 0  # Dealt.
    seconds: float = 0.0  # Of the whole cluster, by the tasks that have ended.


@dataclass
class State:
    best: str  # The digests of the weights that play, and of the last that were fitted.
    latest: str
    stage: str = "self-play"  # Then "fit" and "match", and after the last round "closing".
    self_play: Spent = field(default_factory=Spent)
    matches: Spent = field(default_factory=Spent)
    match: Match = field(default_factory=Match)
    openings: int = 0  # Dealt.
    games: int = 0  # These three have come in.
    plies: int = 0
    batches: int = 0
    first_batch: int = 0  # Earlier ones are deleted.
    marks: list[list[int]] = field(default_factory=lambda: [[0, 0]])  # Batches and plies, by fit.
    seconds_a_game: float = 0.0
    games_a_task: float = 1.0
    rounds: list[dict[str, Any]] = field(default_factory=list)
    closing_match: dict[str, Any] | None = None

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "State":
        parts = {"self_play": Spent, "matches": Spent, "match": Match}
        return cls(**stored | {name: kind(**stored[name]) for name, kind in parts.items()})


class TrainingPlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._settings = settings = ledger.settings
        self._spec = TrainingSpecification.restore(settings)
        self._rounds: int = settings["rounds"]
        games, seats = settings["games"], settings["seats"]
        closing = seats * max(round(_CLOSING * games / seats), 1) / games if games else _CLOSING
        self._has_closing: bool = settings["has_closing_match"]
        self._self_play = 1 - _MATCHES - closing * self._has_closing
        plan, first = ledger.load_plan(), settings["first_weights"]
        rounds = (ledger.read_output(SUMMARY) or {}).get("rounds", [])
        self._state = State.load(plan["state"]) if plan else State(first, first)
        self._state.rounds = rounds

    def open_task(self, slots: int) -> str | None:
        state = self._state
        number = len(state.rounds) + 1
        if number > self._rounds:
            openings = 0 if self._is_finished else self._room_in_match(number)
            return self._open_games(openings, slots, state.best) if openings else None
        if state.stage == "self-play" and self._is_ready_to_fit(number):
            return self._open_fit(slots)
        if state.stage == "match" and (openings := self._room_in_match(number)):
            return self._open_games(openings, slots, state.latest)
        if state.stage != "self-play" and number == self._rounds:
            return None  # No fit would learn from more games.
        part = self._self_play * min(number + 1, self._rounds) / self._rounds
        openings = self._room(state.self_play, part, 1)
        return self._open_games(openings, slots, None) if openings else None

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if "refusal" in result:
            raise JobFailure(result["refusal"])
        state, is_match = self._state, bool(task.get("challenger"))
        spent = state.matches if is_match else state.self_play
        if task["type"] == "training_fit":
            spent.seconds += result["seconds"] / task["slots"]
            self._absorb_fit(task, result)
            return
        sizes, seconds = result["batch"]["sizes"], result["playing_seconds"]
        spent.seconds += seconds / task["slots"]
        self.ledger.save_output(batch_entry(state.batches), result["batch"])
        state.batches += 1
        state.games += len(sizes)
        state.plies += sum(sizes) - len(sizes)
        state.seconds_a_game = max(seconds, 1e-6) / len(sizes)
        fitting = 2 * task_seconds(task["slots"]) / state.seconds_a_game
        state.games_a_task = max(1, min((state.games_a_task + fitting) / 2, 4 * len(sizes)))
        state.match.add(result["shares"])
        if is_match and not self._open(True) and not self._room_in_match(len(state.rounds) + 1):
            self._conclude()

    def take_apart(self, task: Task) -> bool:
        return False

    def describe(self, task: Task) -> str:
        what = "the fit" if task["type"] == "training_fit" else "games"
        return f"{what} of round {len(self._state.rounds) + 1}"

    def save(self) -> Progress:
        state, done = self._state, len(self._state.rounds)
        if is_finished := self._is_finished:
            self._forget_games(state.batches)
        self.ledger.save_plan("state", asdict(state) | {"rounds": []})
        summary = {"best": state.best, "games": state.games, "positions": state.plies}
        self.ledger.save_output(
            SUMMARY, summary | {"rounds": state.rounds, "closing_match": state.closing_match}
        )
        words = [f"{state.games:,} games", state.stage] if not is_finished else []
        if state.rounds:
            last = state.rounds[-1]
            fate = "kept" if last["kept"] else "not kept"
            words += [f"round {done}: {last['elo']:+.0f} ± {last['elo_95']:.0f} Elo, {fate}"]
        used = self._used(state.self_play) + self._used(state.matches)
        partial = min(max(used * self._rounds - done, 0), self._rounds - done)
        return Progress(done, self._rounds, is_finished, ", ".join(words), partial)

    @property
    def _is_finished(self) -> bool:
        if self._has_closing:
            return self._state.closing_match is not None
        return len(self._state.rounds) == self._rounds

    def _used(self, spent: Spent) -> float:
        games, seconds = self._settings["games"], self._settings["seconds"]
        by_time = spent.seconds / (seconds * _USABLE_TIME) if seconds else 0
        return float(max(spent.games / games if games else 0, by_time))

    def _open(self, of_match: bool) -> list[Task]:
        tasks = self.ledger.open_tasks.values()
        return [it for it in tasks if "challenger" in it and bool(it["challenger"]) == of_match]

    def _room(self, spent: Spent, part: float, games_an_opening: int) -> int:
        """The openings to deal now, if `spent` may come to this part of the budget."""
        state, games, seconds = self._state, self._settings["games"], self._settings["seconds"]
        room = max(round(state.games_a_task / games_an_opening), 1)
        if games:
            room = min(room, (round(part * games) - spent.games) // games_an_opening)
        if seconds:
            running = self._open(of_match=spent is state.matches)
            owed = sum(it["openings"] / it["slots"] for it in running) * games_an_opening
            if spent.seconds + owed * state.seconds_a_game >= part * seconds * _USABLE_TIME:
                room = 0
        return max(min(room, _MOST_OPENINGS), 0)

    def _room_in_match(self, number: int) -> int:
        state, part = self._state, _MATCHES * number / self._rounds
        if number > self._rounds:
            games = self._settings["games"]
            part = 1 - state.self_play.games / games if games else _MATCHES + _CLOSING
        least = int(not state.match.openings and not self._open(of_match=True))
        return max(self._room(state.matches, part, self._settings["seats"]), least)

    def _is_ready_to_fit(self, number: int) -> bool:
        """Whether the round's own games are in. The next round's need not be."""
        state, part = self._state, self._self_play * number / self._rounds
        running = sum(it["openings"] for it in self._open(of_match=False))
        games, seconds = self._settings["games"], self._settings["seconds"]
        if games and state.self_play.games - running >= round(part * games):
            return True
        is_late = seconds and state.self_play.seconds >= part * seconds * _USABLE_TIME
        return bool(state.games and is_late)

    def _open_games(self, openings: int, slots: int, challenger: str | None) -> str:
        state, settings = self._state, self._settings
        spent = state.matches if challenger else state.self_play
        task = self._task("training_games", slots) | {
            "start": settings["start"],
            "nodes": self._spec.nodes,
            "first": state.openings,
            "openings": openings,
            "best": settings["first_weights"] if state.stage == "closing" else state.best,
            "challenger": challenger,
        }
        state.openings += openings
        spent.games += openings * (settings["seats"] if challenger else 1)
        return self.ledger.open_task(task)

    def _open_fit(self, slots: int) -> str:
        state, seconds = self._state, self._settings["seconds"]
        new_plies = state.plies - state.marks[-1][1]
        play = state.seconds_a_game * state.games * new_plies / max(state.plies, 1) / 2
        first, earlier = state.marks[int(len(state.marks) * (1 - _REMEMBERED))]
        if state.plies - earlier > _MOST_PLIES:  # Batches are alike in size.
            first = state.batches - (state.batches - first) * _MOST_PLIES // (state.plies - earlier)
        first = max(min(first, state.batches - 1), state.first_batch)
        self._forget_games(first)
        if seconds:
            seconds *= _FIT_TIME / self._rounds
        elif len(state.rounds) + 1 < self._rounds:
            seconds = max(play, _LEAST_FIT)
        task = self._task("training_fit", slots) | {
            "batches": [first, state.batches],
            "latest": state.latest,
            "anchor": self._settings["first_weights"],
            "plies": max(min(_LESSONS_A_PLY * new_plies, _MOST_LESSONS), 1),
            "seconds": seconds,
            "games": state.games,
            "positions": state.plies,
        }
        state.marks.append([state.batches, state.plies])
        state.stage = "fit"
        return self.ledger.open_task(task)

    def _task(self, kind: str, slots: int) -> Task:
        shared = {name: self._settings[name] for name in ("variant", "seats")}
        return {"type": kind, **shared, "seed": self._spec.seed, "slots": slots}

    def _absorb_fit(self, task: Task, result: dict[str, Any]) -> None:
        state = self._state
        if state.latest != state.best:
            self.ledger.save_output(weights_entry(state.latest), None)
        self.ledger.save_output(weights_entry(result["digest"]), result["weights"])
        state.latest, state.stage = result["digest"], "match"

    def _conclude(self) -> None:
        state, seats = self._state, self._settings["seats"]
        verdict = state.match.verdict(seats)
        if state.stage == "closing":
            del verdict["kept"]
            state.closing_match = {"games": state.match.openings * seats, **verdict}
            return
        before = state.rounds[-1]["total_elo"] if state.rounds else 0.0
        state.rounds.append(
            {
                "games": state.games - sum(it["games"] for it in state.rounds),
                "match_games": state.match.openings * seats,
                **verdict,
                "total_elo": round(before + verdict["elo"] * verdict["kept"], 1),
            }
        )
        if verdict["kept"]:
            state.best = state.latest
        state.match, state.stage = Match(), "self-play"
        if len(state.rounds) == self._rounds:
            state.stage = "closing"
            for task_id in list(self.ledger.open_tasks):
                self.ledger.close_task(task_id)

    def _forget_games(self, first_kept: int) -> None:
        for number in range(self._state.first_batch, first_kept):
            self.ledger.save_output(batch_entry(number), None)
        self._state.first_batch = first_kept
