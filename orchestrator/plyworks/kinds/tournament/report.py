"""A tournament's result, or what is known of it so far."""

from plyworks.jobs.kind import totals
from plyworks.kinds.tournament import warnings
from plyworks.kinds.tournament.bracket import champion, describe
from plyworks.kinds.tournament.provenance import Provenance
from plyworks.kinds.tournament.standings import (
    crosstable,
    head_to_head,
    pair_counts,
    rate,
    standings,
    tie_breaks_of,
)
from plyworks.kinds.tournament.stored import read_outputs, read_stored
from plyworks.kinds.tournament.worth import worth
from plyworks.results import TournamentResult
from plyworks.stats.sprt import Sprt
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.tournaments.schedule import SETUP


def report(store: JobStore, job: JobRecord) -> TournamentResult:
    outputs = read_outputs(store, job)
    settings, names = outputs.settings, outputs.settings["names"]
    rated, ratings = rate(outputs)
    provenance = Provenance(store, job)
    result: TournamentResult = {
        **outputs.overview(),
        "format": settings["format"],
        "pairs": sum(pairs.times for pairs in outputs.pairs if pairs.is_complete),
        "players": settings["described"],
        "standings": standings(outputs, rated, ratings),
        "first_move_advantage": ratings.first_move_advantage if ratings else None,
        "crosstable": crosstable(outputs),
        **provenance.document(),
        "warnings": [
            *warnings.forfeits(outputs),
            *warnings.disputed_claims(outputs),
            *provenance.warnings(),
            *warnings.repeated_games(outputs),
            *warnings.reused_openings(outputs),
            *warnings.deciding_openings(outputs, read_stored(store, job.id)),
        ],
        "notes": ratings.notes if ratings else [],
        **totals(job),
    }
    if ratings and settings["armies"]:
        # Not their descriptions, which leave out a bot's command and options.
        players = store.read_part(job.id, "input", SETUP)["players"]
        if of_pieces := worth(settings, players, rated, ratings):
            result["worth"] = of_pieces
    if "extends" in settings:
        result["extends"] = settings["extends"]
    if hosts := settings.get("without_hosts"):
        result["left_out"] = {"hosts": hosts, "games": (games := outputs.totals.get("left_out", 0))}
        result["notes"].append(f"{games:,} games by {', '.join(hosts)} are left out.")
    if duel := head_to_head(outputs):
        result["head_to_head"] = {
            "name": names[0],
            "opponent": names[1],
            "pairs": pair_counts(outputs)[0, 1],
            "elo": duel.elo,
            "elo_95": duel.elo_95,
            "los": duel.los,
            "note": duel.note,
        }
    if settings["sprt"]:
        test = Sprt(**(outputs.sprt or settings["sprt"] | {"cap": settings["pairs"]}))
        result["sprt"] = test.document(*names)
    if rules := tie_breaks_of(settings):
        result["tie_breaks"] = list(rules)
    if outputs.bracket:
        winner = champion(outputs.bracket)
        result["winner"] = None if winner is None else names[winner]
        result["bracket"] = describe(outputs.bracket, names)
    if settings["format"] == "swiss":
        result["rounds"] = [
            {
                "round": number,
                "tables": [[names[it] for it in table] for table in played["tables"]],
                "byes": [names[it] for it in played["byes"]],
            }
            for number, played in enumerate(outputs.rounds, start=1)
        ]
    return result
