"""`plyworks stats`: the tournaments' statistics, for results from anywhere."""

import math
import re
from typing import Annotated

import typer

from plyworks.terminal.commands import add_commands
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, show
from plyworks_engine.errors import InputError


def pairs(
    counts: Annotated[
        list[str],
        typer.Argument(
            metavar="COUNTS",
            help="How many pairs gave 0, ½, 1, 1½ and 2 points, such as 3,41,79,28,4.",
        ),
    ],
    elo0: Annotated[float, typer.Option(metavar="ELO", help="The difference under H0.")] = 0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help="The difference under H1.")] = 10,
) -> None:
    """Elo, its error bar and the SPRT's log-likelihood ratios, from counts of pairs."""
    from plyworks.stats.likelihood import LARGEST_BOUND, llr
    from plyworks.stats.pairs import estimate

    counted = _parse_counts(" ".join(counts))
    if not (math.isfinite(elo0) and math.isfinite(elo1)):
        raise InputError("--elo0 and --elo1 must be finite numbers")
    if elo0 >= elo1:
        raise InputError(f"--elo0 must be less than --elo1, and {elo0:g} is not less than {elo1:g}")
    elo, elo_95, los, note = estimate(counted)
    notes = [note] if note else []
    if max(abs(elo0), abs(elo1)) > LARGEST_BOUND:
        notes.append(
            f"A bound beyond ±{LARGEST_BOUND} Elo means a perfect score, and is taken as "
            f"±{LARGEST_BOUND}."
        )
    logistic, normalized = (
        llr(counted, elo0, elo1, "logistic"),
        llr(counted, elo0, elo1, "normalized"),
    )
    if invocation.json:
        figures = {"elo": elo, "elo_95": elo_95, "los": los}
        ratios = {"llr_logistic": logistic, "llr_normalized": normalized}
        print_json(figures | ratios | {"pairs": sum(counted), "notes": notes})
    else:
        show(
            f"Elo {elo:+z.1f} ± {elo_95:.1f} (95%) over {sum(counted):,} pairs",
            f"Likelihood of superiority {los:.1%}",
            f"LLR for {elo1:g} against {elo0:g}: {logistic:z.3f} logistic, "
            f"{normalized:z.3f} normalized",
            *notes,
        )


def ratings(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE.csv",
            help="With the columns first,second,wins,draws,losses. - is standard input.",
        ),
    ],
) -> None:
    """Ratings and the first-move advantage, from a table of results."""
    from plyworks.stats.ratings import fit
    from plyworks.stats.results_file import read_results

    names, rows = read_results(file)
    found = fit(names, rows)
    ranked = sorted(zip(names, found.elo, found.elo_95, strict=True), key=lambda it: -it[1])
    if invocation.json:
        print_json(
            {
                "ratings": {name: elo for name, elo, _ in ranked},
                "first_move_advantage": found.first_move_advantage,
                "elo_95": {name: error for name, _, error in ranked},
                "notes": found.notes,
            }
        )
    else:
        from plyworks.present.blocks import table

        lines = [(name, f"{elo:+z.1f}", f"{error:.1f}") for name, elo, error in ranked]
        advantage = f"Moving first is worth {found.first_move_advantage:+z.1f} Elo."
        show(table(["Name", ">Elo", ">± 95%"], lines), "", advantage, *found.notes)


def _parse_counts(text: str) -> list[int]:
    words = re.split(r"\s*[,;]\s*|\s+", text.strip("[]() \t,;"))
    if len(words) != 5 or not all(re.fullmatch(r"[0-9]{1,10}", word) for word in words):
        raise InputError(
            f"cannot read the counts {text!r:.80}: give five whole numbers of up to ten digits, "
            "for the pairs that gave 0, ½, 1, 1½ and 2 points, such as 3,41,79,28,4"
        )
    if not any(map(int, words)):
        raise InputError("every count is 0: there must be at least one pair")
    return [int(word) for word in words]


def register(app: typer.Typer) -> None:
    stats = typer.Typer(help="Elo, SPRT ratios and ratings from results.", no_args_is_help=True)
    # So that counts which begin with a minus sign get a message about counts.
    add_commands(stats, None, pairs, context_settings={"ignore_unknown_options": True})
    add_commands(stats, None, ratings)
    app.add_typer(stats, name="stats", rich_help_panel="Without a cluster")
