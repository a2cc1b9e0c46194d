"""A job that rates new or earlier entrants of a league, against the builds that the league has."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from plyworks.jobs.submission import with_fingerprint
from plyworks.kinds.league.builds import Build, notes_on, require_keepable
from plyworks.kinds.league.founding import listed
from plyworks.kinds.league.joining import name_taken, require_replaceable, require_room
from plyworks.kinds.league.pool import Pool, Task
from plyworks.kinds.league.specification import LIMITS, LeagueSpecification
from plyworks.kinds.tournament import submission as tournament
from plyworks.kinds.tournament.contestants import enter
from plyworks.kinds.tournament.openings import listed_inputs
from plyworks.kinds.tournament.settings import book_notes
from plyworks.players.benches import read_benches
from plyworks.stats.anchored import ANCHOR
from plyworks.store.jobs import JobStore, Submission
from plyworks.store.leagues import Leagues
from plyworks_engine.api.capabilities import Armies
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import open_game
from plyworks_engine.games.fingerprints import Fingerprint, rules_fingerprint
from plyworks_workers.protocol import records
from plyworks_workers.protocol.benches import bench_entry
from plyworks_workers.protocol.files import LENDERS
from plyworks_workers.tournaments.openings import CHUNK
from plyworks_workers.tournaments.schedule import SETUP, Setup

_REQUEST = "request"  # The setting that holds the specification, until `admit` has used it.
_MOST_NOTES = 10


def prepare(spec: LeagueSpecification) -> Submission:
    """Only the league says what game the players are for, so most is left to `admit`."""
    require_keepable(spec.players)
    names = [*(it.name for it in spec.players), *spec.named_entrants]
    tournament.require_distinct(names, "players")
    title, total = f"{spec.league}: {listed(names)}", spec.max_games * len(names)
    identity = sha256(spec.model_dump_json().encode()).hexdigest()
    return Submission("league", title, total, {_REQUEST: spec}, {}, identity=identity)


def admit(store: JobStore, submission: Submission) -> None:
    leagues = Leagues(store)
    if spec := submission.settings.pop(_REQUEST, None):
        _Entering(store, Pool(store, leagues.find(spec.league)), spec).fill_in(submission)
    task: Task = submission.settings["league"]
    if task["founder"] is None and leagues.named(task["name"]):
        raise name_taken(task["name"])
    tournament.admit(store, submission)


class _Entering:
    def __init__(self, store: JobStore, pool: Pool, spec: LeagueSpecification) -> None:
        self._store, self._pool, self._spec = store, pool, spec
        self._league = pool.league
        self._setups: dict[str, Setup] = {}
        self._terms = self._setup_of(self._league.jobs[0])
        self._game = self._open_game()
        self._seats = self._terms["schedule"][0]
        self._files: dict[str, bytes] = {}
        self._notes = [note for it in spec.players for note in it.source_notes or ()]

    def fill_in(self, submission: Submission) -> None:
        newcomers, again = self._sort_players()
        opponents = dict(self._opponents({*again, *(it.name for it in newcomers)}))
        # Each is measured against those before it, so those without a rating come last.
        again.sort(key=lambda name: not self._is_rated(name))
        earlier = [*opponents.values(), *map(self._build_to_rate, again)]
        builds = [*earlier, *newcomers]
        self._require_field(builds, len(opponents))

        seed = (self._terms["seed"] + len(self._league.jobs)) % 2**63
        openings = self._openings(len(builds) - len(opponents))
        armies = [it.army or "" for it in builds] if self._terms["armies"] else None
        players = [it.player for it in builds]
        setup: dict[str, Any] = {"players": players, "armies": armies, "seed": seed}
        setup["listed_openings"] = len(openings)
        submission.inputs.update(listed_inputs(openings) | self._files | self._borrowed(earlier))
        submission.inputs[SETUP] = records.pack({**self._terms, **setup})

        terms = self._pool.terms
        submission.settings.update(
            {key: it for key, it in terms.items() if key != "input_notes"},
            names=[it.name for it in builds],
            described=[it.described for it in builds],
            programs=[it.program for it in builds],
            listed_bots=self._listed_bots(earlier),
            armies=armies,
            seed=seed,
            listed_openings=terms["listed_openings"] and len(openings),
            league=Task(
                name=self._league.name,
                founder=self._league.jobs[0],
                builds=[it.digest for it in builds],
                engines=[it.engine for it in builds],
                brought=list(range(len(earlier), len(builds))),
                first_goal=len(opponents),
                precision=self._spec.precision,
                max_games=self._spec.max_games,
            ),
        )
        of_books = book_notes(self._game, [it.player for it in newcomers], self._files)
        with_fingerprint(submission.noting([*self._notes, *notes_on(newcomers), *of_books]))

    def _open_game(self) -> Game:
        spec, terms, name = self._spec, self._pool.terms, self._league.name
        variant = Variant(*terms["variant"])
        for key, given, own in (
            ("game", spec.game, variant.game),
            ("rules", spec.rules, variant.rules),
        ):
            if given is not None and given.strip().lower() != own:
                message = f"{key}: the league {name!r} has {own or 'none'}, not {given!r:.60}"
                raise InputError(message).at(key)
        game = open_game(variant)
        then, now = Fingerprint.parse(terms["fingerprint"]).rules, rules_fingerprint(game)
        if then != now:
            raise InputError(
                f"the league {name!r} was played with other rules or other code of the game "
                f"(fingerprint {then}, and now {now}), so it takes no new games. Put that version "
                "back, or create another league"
            )
        return game

    def _sort_players(self) -> tuple[list[Build], list[str]]:
        """The builds that are new to the league, and the names of the others to be rated."""
        pool, newcomers = self._pool, []
        with placed("entrants"):
            again = [pool.names[self._league.number_of(it)] for it in self._spec.named_entrants]
        for index in range(len(self._spec.players)):
            with placed("players", index):
                build, files = self._read_player(index)
                number = pool.names.index(build.name) if build.name in pool.names else None
                if number is not None and self._league.entries[number].build == build.digest:
                    again.append(build.name)
                    continue
                if number is not None:
                    require_replaceable(pool, number)
            newcomers.append(build)
            self._files |= files
        require_room(len({*pool.names, *(it.name for it in newcomers)}))
        again = [it for it in dict.fromkeys(again) if it != pool.names[ANCHOR]]
        if not (again or newcomers):
            raise InputError(
                f"{pool.names[ANCHOR]!r} is the anchor, which is at 0 by definition, so there is "
                "nobody to rate"
            ).at(*(("players", 0, "name") if self._spec.players else ("entrants",)))
        return newcomers, again

    def _read_player(self, index: int) -> tuple[Build, dict[str, bytes]]:
        entrant, options = self._spec.players[index], self._pool.terms["options"]
        if limits := self._spec.model_dump(include=set(LIMITS), exclude_none=True):
            options = {key: it for key, it in options.items() if key not in LIMITS} | limits
        player, described, files = enter(entrant, options, self._game, self._seats)
        if (entrant.army is None) != (self._terms["armies"] is None):
            have = "bring no army" if entrant.army else "each bring an army"
            raise InputError(f"player {entrant.name!r}: this league's entrants {have}").at("army")
        with placed("army"):
            army = entrant.army and Armies.of(self._game).read_army(entrant.army, self._seats)
        return Build.of(self._game, entrant.name, player, army, described), files

    def _opponents(self, others: set[str]) -> Iterator[tuple[str, Build]]:
        changed = []
        for entry in self._league.entries:
            if entry.name not in others and not entry.is_retired and self._is_rated(entry.name):
                build = self._build(entry.name)
                if change := self._change(build):
                    changed.append(f"{entry.name!r} keeps its rating, and cannot play: {change}.")
                else:
                    yield entry.name, build
        self._notes += changed[:_MOST_NOTES]
        if more := changed[_MOST_NOTES:]:
            self._notes.append(f"{len(more):,} more entrants have changed, and cannot play.")

    def _build_to_rate(self, name: str) -> Build:
        if self._league.entries[self._league.number_of(name)].is_retired:
            raise InputError(
                f"{name!r} has retired: `plyworks league retire --undo` lets it play again"
            )
        build = self._build(name)
        if change := self._change(build):
            raise InputError(f"{name!r} cannot play: {change}. Add it under a new name")
        return build

    def _change(self, build: Build) -> str | None:
        if not self._store.approvals.allow_hashing(build.player):
            return "its command was not submitted on this machine"
        return build.change(self._game)

    def _require_field(self, builds: list[Build], opponents: int) -> None:
        if not any(self._is_rated(it.name) for it in builds):
            raise InputError(
                f"no rated entrant of the league {self._league.name!r} can play, so nothing would "
                "tie a newcomer to its scale. Restore one, or create another league. "
                + " ".join(self._notes or ["They have all retired."])
            )
        if len(builds) < self._seats:
            raise InputError(
                f"games of {self._seats} seats need {self._seats} entrants, and the league "
                f"{self._league.name!r} has {opponents} with a rating that can play: add "
                f"{self._seats - opponents} at once"
            ).at("players")

    def _is_rated(self, name: str) -> bool:
        pool = self._pool
        return name in pool.names and bool(pool.scale.is_rated[pool.names.index(name)])

    def _build(self, name: str) -> Build:
        number = self._league.number_of(name)
        part, place = self._pool.home(number)
        settings, setup = part.outputs.settings, self._setup_of(part.job.id)
        player = setup["players"][place]
        return Build(
            name,
            player,
            setup["armies"][place] if setup["armies"] else None,
            settings["described"][place],
            self._listed_version(number) if "bot" in player else settings["programs"][place],
            part.task["engines"][place],
            part.task["builds"][place],
        )

    def _listed_version(self, entrant: int) -> str:
        """As its first games recorded it. The planner holds every later game to that."""
        for part in self._pool.parts.values():
            for contestant in (it for it, number in part.numbers.items() if number == entrant):
                census = self._store.read_part(part.job.id, "output", "census")
                if versions := census and census["versions"].get(str(contestant)):
                    return str(next(iter(versions)))
        return ""

    def _listed_bots(self, builds: list[Build]) -> dict[str, str]:
        """What their names stood for in the local cluster's list of bots when they joined."""
        found = {}
        for build in (it for it in builds if "bot" in it.player):
            home, _ = self._pool.home(self._league.number_of(build.name))
            if identity := home.outputs.settings.get("listed_bots", {}).get(build.player["bot"]):
                found[build.player["bot"]] = identity
        return found

    def _borrowed(self, builds: list[Build]) -> dict[str, bytes]:
        """Their files stay where they are, and their benches must give what they first gave."""
        homes = {it.name: it.job for it in self._league.entries}
        entries = {LENDERS: records.pack({f: homes[it.name] for it in builds for f in it.files()})}
        for name in (it.name for it in builds if "bench" in it.player):
            # An anchor that was alone in its own job first ran in a later one.
            jobs = self._league.jobs[self._league.jobs.index(homes[name]) :]
            found = (read_benches(self._store.redis, it, [name]).get(name) for it in jobs)
            if bench := next(filter(None, found), None):
                entries[bench_entry(name)] = records.pack(bench)
        return entries

    def _openings(self, goals: int) -> list[tuple[str, str]]:
        """As many as the job can use, from where the league's earlier jobs have left off."""
        lines: list[tuple[str, str]] = []
        for first in range(0, self._terms["listed_openings"], CHUNK):
            name = f"openings:{first // CHUNK}"
            lines += self._store.read_part(self._league.jobs[0], "input", name)
        games_a_pair = self._terms["schedule"][1]
        used = sum(sum(it.sittings["pairs"].values()) for it in self._pool.parts.values())
        start = used % len(lines) if lines else 0
        return [*lines[start:], *lines[:start]][
            : goals * (self._spec.max_games // games_a_pair + 1)
        ]

    def _setup_of(self, job_id: str) -> Setup:
        if job_id not in self._setups:
            self._setups[job_id] = self._store.read_part(job_id, "input", SETUP)
        return self._setups[job_id]
