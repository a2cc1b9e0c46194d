"""An outside engine as a job's analyst: how it enters the job, and which program has answered.

A job's settings hold `analyst`: its `name`, the identity of its `program` if the submitter's
machine can tell that, and the fingerprint that it is `bound_to` by an earlier job or book. Its
input holds the player, as a tournament's does. Its output `analyst` says who answered.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from plyworks.jobs.planner import JobFailure
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import open_game
from plyworks_engine.games.fingerprints import fingerprint_of_players
from plyworks_workers.protocol import records

if TYPE_CHECKING:
    from plyworks.results import AboutTheAnalyst
    from plyworks.store.jobs import JobRecord, JobStore, Submission
    from plyworks.store.ledger import Ledger
    from plyworks_workers.players.settings import Player

ANSWERED = "analyst"

_LIMITS = ("depth", "nodes", "time", "clock")
_MOST_WARNINGS = 10


def engine_option() -> Any:
    from plyworks.jobs.specification import option  # Reading a result must not load pydantic.

    return option(
        "Search with this UGI or UCI engine: a command, or a listed bot's name.", metavar="ENGINE"
    )


def refuse_with_engine(spec: Any, *names: str) -> None:
    for name in names:
        if spec.engine is not None and spec.gives(name):
            raise InputError(
                f"engine and {name} cannot go together: an outside engine gives only scores, by "
                "its own evaluation and with its own table"
            ).at(name)


class Analyst(NamedTuple):
    player: Player
    files: dict[str, bytes]

    @classmethod
    def read(cls, engine: str | Mapping[str, Any], game: Game) -> Analyst:
        """From a listed bot's name, or a player's table."""
        from plyworks.players.specification import PlayerSpecification

        table = {"bot": engine} if isinstance(engine, str) else dict(engine)
        with placed("engine"):
            if limit := next((it for it in _LIMITS if table.get(it) is not None), None):
                raise InputError(f"engine: give the {limit} to the job, and not to its engine")
            try:
                checked = PlayerSpecification.check({"name": table.get("bot") or "engine"} | table)
                is_engine = checked.kind == "bot" and not (checked.python or checked.address)
                if not is_engine or "pi2c" in (checked.type, checked.protocol):
                    raise InputError("it must be a UGI or UCI engine, with a `command` or a `bot`")
                return cls(*checked.to_player(game))
            except InputError as error:
                raise error.reworded(f"engine: {error}") from None

    @classmethod
    def of_job(cls, store: JobStore, job: JobRecord) -> Analyst:
        from plyworks_workers.tournaments.schedule import SETUP

        [player] = store.read_part(job.id, "input", SETUP)["players"]
        return cls(player, store.parts_like(job.id, "input", "file:*"))

    def program(self) -> str | None:
        """Its identity, unless only the workers know its program."""
        from plyworks_workers.players.outside.program import Program
        from plyworks_workers.players.ugi.analyst import program_identity

        player = self.player
        if "command" not in player:
            return None
        version = player.get("version") or Program(player).version()
        return None if version is None else program_identity(player, version)

    def enter(self, submission: Submission, bound_to: str | None = None) -> Submission:
        from plyworks_workers.tournaments.schedule import SETUP

        name, program = self.player["name"], self.program()
        # Its table may have secrets in `env`, so only the input holds it.
        submission.settings["options"].pop("engine", None)
        submission.settings["programs"] = [program or f"bot {name}"]
        submission.settings["analyst"] = {
            "name": name,
            "program": program,
            "bound_to": bound_to,
            "is_shipped": "source" in self.player,
        }
        submission.inputs.update({SETUP: records.pack({"players": [self.player]})} | self.files)
        return submission


def admit_analyst(store: JobStore, submission: Submission) -> None:
    if submission.settings.get("analyst", {}).get("is_shipped"):
        from plyworks.players.specification import require_willing
        from plyworks_workers.queue.members import Members

        require_willing(Members(store.redis).alive())


class AnalystCheck:
    """For a planner: keeps the answers of two programs out of one job."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._answered: dict[str, Any] | None = ledger.read_output(ANSWERED)

    def admit(self, result: Mapping[str, Any]) -> None:
        """Fails the job if the task's engine has failed, or is not the one that it began with."""
        if "failure" in result:
            raise JobFailure(result["failure"])
        if (about := result["analyst"]) is None:
            return
        known, settings = self._answered, self._ledger.settings
        if known and known["identity"] == about["identity"]:
            is_full = len(known["warnings"]) >= _MOST_WARNINGS
            if is_full or about["warnings"].keys() <= known["warnings"].keys():
                return
            self._answered = known | {"warnings": about["warnings"] | known["warnings"]}
        else:
            game = open_game(Variant(*settings["variant"]))
            now = str(fingerprint_of_players(game, [about["identity"]]))
            then = known["fingerprint"] if known else settings["analyst"]["bound_to"]
            if then not in (None, now):
                raise JobFailure(
                    f"the engine {settings['analyst']['name']!r} has another program or other "
                    f"options than those that made the earlier values (fingerprint {then}, and now "
                    f"{now}). Restore it on every worker, or begin anew"
                )
            self._answered = about | {"fingerprint": now}
        self._ledger.save_output(ANSWERED, self._answered)


def fingerprint_in(settings: Mapping[str, Any], answered: Mapping[str, Any] | None) -> str | None:
    """A job's fingerprint. With an analyst it is that of the program that the workers ran."""
    if answered:
        return str(answered["fingerprint"])
    found: str | None = settings.get("analyst", {}).get("bound_to") or settings.get("fingerprint")
    return found


def analyst_keys(store: JobStore, job: JobRecord) -> dict[str, Any]:
    """What an analyst adds to a job's result, or changes in it."""
    if "analyst" not in job.settings:
        return {}
    answered = store.read_part(job.id, "output", ANSWERED) or {}
    about: AboutTheAnalyst = {
        "name": job.settings["analyst"]["name"],
        "id": answered.get("id") or None,
        "version": answered.get("version") or None,
        "warnings": list(answered.get("warnings", {}).values()),
    }
    return {"analyst": about, "fingerprint": fingerprint_in(job.settings, answered)}
