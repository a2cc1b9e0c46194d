"""A tournament's result, or what is known of it so far."""

from typing import Any

from plyworks.kinds.tournament import warnings
from plyworks.kinds.tournament.bracket import describe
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
from plyworks.stats.sprt import Sprt
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_workers.tournaments.schedule import SETUP


def report(store: JobStore, job: JobRecord) -> dict[str, Any]:
    outputs = read_outputs(store, job)
    settings, names = outputs.settings, outputs.settings["names"]
    rated, ratings = rate(outputs)
    provenance = Provenance(store, job)
    result = {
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
        counts, found = pair_counts(outputs)[0, 1], duel._asdict()
        result["head_to_head"] = {"name": names[0], "opponent": names[1], "pairs": counts, **found}
    if settings["sprt"]:
        test = Sprt(**(outputs.sprt or settings["sprt"] | {"cap": settings["pairs"]}))
        result["sprt"] = test.document(*names)
    if rules := tie_breaks_of(settings):
        result["tie_breaks"] = list(rules)
    if outputs.bracket:
        result |= describe(outputs.bracket, names)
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
