"""`plyworks tournament`, `test`, `tune` and `selfplay`."""

import os
from typing import Annotated, Any

import typer

from plyworks.inputs.where import Where
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands, job_options
from plyworks.terminal.following import report_submission
from plyworks.terminal.output import say
from plyworks_engine.errors import InputError

_NOT_FOR_A_TEST = (
    *(*Where._fields, "format", "rounds", "seats", "on_failure"),
    *("seeding", "extra_pairs", "tie_breaks"),
)


def _texts_of_a_test() -> dict[str, str]:
    from plyworks.kinds.tournament.specification import DEFAULT_PAIRS

    return {"pairs": f"The most pairs of games to play. The default is {DEFAULT_PAIRS['sprt']:,}."}


def _from_here(given: dict[str, Any]) -> dict[str, Any]:
    """A path that is typed counts from the current folder, and not from the file's."""
    from plyworks.kinds.tournament.specification import NAMED_OPENINGS
    from plyworks_workers.host.environment import expanded

    openings = given.get("openings", NAMED_OPENINGS[0])
    if openings in NAMED_OPENINGS or "\n" in openings:
        return given
    path = expanded(openings).absolute()
    is_path = os.path.isfile(path) or {".", "/"} & set(openings)  # noqa: PTH113
    return given | {"openings": path} if is_path else given


def _pi2c(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="PI2C")


@job_options("tournament", "Instead of the file's keys", without=Where._fields)
def tournament(
    file: Annotated[str, typer.Argument(metavar="FILE.toml", help="The tournament's file.")],
    subscribe: Annotated[
        int | None, _pi2c("N", "First wait for this many PI2C bots to subscribe.")
    ] = None,
    port: Annotated[int | None, _pi2c("N", "Where they subscribe. The default is 3000.")] = None,
    host: Annotated[
        str | None, _pi2c("ADDRESS", "Where to listen. The default is loopback.")
    ] = None,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Play a round robin, a gauntlet, a Swiss, a knockout or an SPRT."""
    from plyworks.submitting.subscription_port import SubscriptionPort
    from plyworks.submitting.tournament_file import submit_tournament

    table = {"bots": subscribe, "port": port, "host": host}
    given["subscription"] = {name: it for name, it in table.items() if it is not None} or None
    client = options.invocation.client()
    port_holders: list[SubscriptionPort] = []
    job = submit_tournament(
        client.submit,
        file,
        tell=say,
        on_port_open=port_holders.append,
        probe_book=client._service.probe_book,
        **_from_here(given),
    )
    try:
        report_submission(job, detach)
    finally:
        for port_holder in port_holders:
            port_holder.hand_over(
                {k: v for k, v in vars(options.invocation).items() if k != "json"}
            )


@job_options(
    "tournament", "Instead of the file's keys", without=_NOT_FOR_A_TEST, texts=_texts_of_a_test
)
def test(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A commit, a branch or a tag.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The one that it should beat.")],
    file: Annotated[
        str, typer.Option(metavar="FILE.toml", help="A tournament's keys, and one [[players]].")
    ] = "plyworks.toml",
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with 1 unless the verdict is H1.")
    ] = False,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Run an SPRT between two revisions of the git repository in the current folder."""
    from plyworks.submitting.tournament_file import submit_tournament

    if exit_code and detach:
        raise InputError("--exit-code waits for the verdict, so it cannot go with --detach")
    submit = options.invocation.client().submit
    job = submit_tournament(submit, file, tell=say, revisions=(new, old), **_from_here(given))
    report_submission(job, detach)
    if exit_code and job.result()["sprt"]["verdict"] != "H1":
        raise typer.Exit(1)


@job_options("tune", "Instead of the file's keys", without=Where._fields)
def tune(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE.toml", help="A tournament's keys, one [[players]], and [[parameters]]."
        ),
    ],
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Tune our engine's search or a UGI or UCI bot's numeric options, by SPSA."""
    from plyworks.submitting.tournament_file import submit_tune

    submit = options.invocation.client().submit
    report_submission(submit_tune(submit, file, tell=say, **_from_here(given)), detach)


@job_options("selfplay", "Games")
def selfplay(game: options.GameName, detach: options.Detach = False, **given: Any) -> None:
    """Let the engine play itself, and keep its scores for training."""
    from plyworks.submitting.openings import games_request

    request = games_request("selfplay", {"game": game, **given})
    report_submission(request.send(options.invocation.client().submit), detach)


def register(app: typer.Typer) -> None:
    add_commands(app, "Submit a job", tournament, test, tune, selfplay, shared=CLIENT)
