"""`plyworks user`: the people and the guests of a shared cluster."""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from plyworks.present.words import counted
from plyworks.terminal.commands import CLIENT, add_commands
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError


def _limit(text: str) -> Any:
    return typer.Option(metavar="N|none", help=text, rich_help_panel="Limits")


Name = Annotated[str, typer.Argument(metavar="NAME", help="The user's name.")]
_ROLE = typer.Option("--role", metavar="ROLE", help="viewer, member, admin, or worker for a guest.")
MayShipCode = Annotated[
    bool | None,
    typer.Option(
        "--may-ship-code/--no-ship-code",
        help="Whether the user may send a bot's code through a server.",
        show_default=False,
    ),
]
MaxPriority = Annotated[str | None, _limit("The highest priority. A member starts with 0.")]
MaxOpenJobs = Annotated[str | None, _limit("Jobs that have not ended. A member starts with 100.")]
MaxStorage = Annotated[str | None, _limit("MB for all their jobs. A member starts with 1,000.")]


def add(
    name: Name,
    role: Annotated[str, _ROLE] = "member",
    may_ship_code: MayShipCode = None,
    max_priority: MaxPriority = None,
    max_open_jobs: MaxOpenJobs = None,
    max_storage_mb: MaxStorage = None,
) -> None:
    """Make a user, and print its token. The token is shown only now."""
    _print_token(invocation.client().add_user(name, **_traits(locals())))


def change(
    name: Name,
    role: Annotated[str | None, _ROLE] = None,
    may_ship_code: MayShipCode = None,
    max_priority: MaxPriority = None,
    max_open_jobs: MaxOpenJobs = None,
    max_storage_mb: MaxStorage = None,
) -> None:
    """Change a user's role, right to ship code, or limits. Its token stays."""
    user = invocation.client().change_user(name, **_traits(locals()))
    if invocation.json:
        print_json(user)
    else:
        _show_users([user])


def token(name: Name) -> None:
    """Print a new token for a user, and end the old one. This admits a revoked user again."""
    _print_token(invocation.client().replace_token(name))


def list_users() -> None:
    """List the users, with their limits and how much of them they use."""
    users = invocation.client().users()
    if invocation.json:
        print_json(users)
    elif users:
        _show_users(users)
    else:
        show("There are no users. `plyworks user add NAME` makes one.")


def revoke(
    name: Name,
    cause: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the token's holder is told.")
    ] = None,
    replace_results: Annotated[
        bool,
        typer.Option("--replace-results", help="Compute again all that this guest contributed."),
    ] = False,
) -> None:
    """End a user's token at once, on every server. The user's jobs stay."""
    user = invocation.client().revoke_user(name, cause=cause, replace_results=replace_results)
    if invocation.json:
        print_json(user)
        return
    show(f"Revoked {user['name']}'s token.")
    if user["open_jobs"]:
        command = f"plyworks jobs --owner {user['name']} --state open"
        show(f"It still has {counted(user['open_jobs'], 'open job')}: see `{command}`.")
    if replace_results:
        jobs = user["replaced_jobs"]
        show(f"Replacing its results in {', '.join(jobs)}." if jobs else "No job has its results.")


def _traits(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From a command's `locals()`, the options that were given."""
    traits = {key: it for key, it in arguments.items() if it is not None and key != "name"}
    for key, text in traits.items():
        if key == "role":
            traits[key] = text.strip().lower()
        elif key.startswith("max_"):
            try:
                traits[key] = None if text.strip().lower() == "none" else int(text)
            except ValueError:
                flag = "--" + key.replace("_", "-")
                raise InputError(f"{flag} takes a whole number or none, not {text!r:.60}") from None
    return traits


def _print_token(user: Mapping[str, Any]) -> None:
    """The token alone goes to standard output, so that it can be sent to a file."""
    if invocation.json:
        print_json(user)
        return
    say(f"The token of {user['name']} ({user['role']}) is shown only now:")
    print(user["token"])
    if user["role"] == "worker":
        say("Keep it in a file, for `plyworks worker --server URL --token-file FILE`.")
    else:
        say("Use it as $PLYWORKS_TOKEN or in --token-file, with --server URL, or sign in with it.")


def _show_users(users: list[Any]) -> None:
    from plyworks.present.blocks import table

    def used(amount: float, limit: int | None) -> str:
        return f"{amount:,}" + ("" if limit is None else f" of {limit:,}")

    def priorities(user: Mapping[str, Any]) -> str:
        return "any" if user["max_priority"] is None else f"up to {user['max_priority']}"

    rows = [
        (
            user["name"],
            user["role"] + ", ships code" * user["may_ship_code"],
            priorities(user) if user["role"] in ("member", "admin") else "",
            used(user["open_jobs"], user["max_open_jobs"]),
            used(round(user["storage_mb"], 1), user["max_storage_mb"]),
            f"revoked: {user['revoked']}" if user["revoked"] else "valid",
        )
        for user in users
    ]
    show(table(["Name", "Role", "Priority", ">Open jobs", ">MB", "Token"], rows))


def register(app: typer.Typer) -> None:
    users = typer.Typer(help="Give people and guests tokens of their own.", no_args_is_help=True)
    add_commands(users, None, add, shared=CLIENT)
    add_commands(users, None, list_users, shared=CLIENT, name="list")
    add_commands(users, None, change, token, revoke, shared=CLIENT)
    app.add_typer(users, name="user", rich_help_panel="The cluster")
