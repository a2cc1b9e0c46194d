"""The Python interface: a `Client` has a method for each kind of job."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plyworks.gateway.base_client import BaseClient
from plyworks.gateway.job import Job
from plyworks.inputs.text_files import FilePath
from plyworks.jobs.request import Request


class Client(BaseClient):
    """A connection to a cluster.

    `redis` is the URL of an existing cluster, by default $PLYWORKS_REDIS_URL. With neither, the
    local cluster in `home` (by default $PLYWORKS_HOME) is used, and started when it is needed.

    `server` is the URL of a `plyworks serve`, by default $PLYWORKS_SERVER_URL, to work through
    instead of Redis. Its `token` is by default $PLYWORKS_TOKEN, or in $PLYWORKS_TOKEN_FILE.
    """

    def analyse(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        file: FilePath | None = None,
        positions: Iterable[str] | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        solve: bool = False,
        prove: bool = False,
        all_moves: bool = False,
        review: bool = False,
        fresh: bool = False,
        task_nodes: int | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job:
        """Submits an analysis. The arguments are the options of `plyworks analyse`.

        `positions` holds what the lines of a `file` would: each a position or a list of moves.
        """
        return Request("analyse", _given(locals())).send(self.submit)

    analyze = analyse

    def tournament(
        self,
        source: FilePath | Mapping[str, Any],
        *,
        priority: int = 0,
        key: str | None = None,
        **overrides: Any,
    ) -> Job:
        """Submits a tournament or an SPRT, from a TOML file or a mapping with the same keys.

        `overrides` replace the keys of the same name, as in `tournament("t.toml", pairs=10)`.
        """
        from plyworks.tournaments.file import submit_tournament

        return submit_tournament(self.submit, source, priority=priority, key=key, **overrides)

    def test(
        self, new: str, old: str, *, file: FilePath = "plyworks.toml", **overrides: Any
    ) -> Job:
        """Submits an SPRT between two revisions of the git repository in the current folder."""
        from plyworks.tournaments.file import submit_tournament

        return submit_tournament(self.submit, file, revisions=(new, old), **overrides)

    def tune(self, source: FilePath | Mapping[str, Any], **overrides: Any) -> Job:
        """Submits a tune, from a TOML file or a mapping. `overrides` replace its keys."""
        from plyworks.tournaments.file import submit_tune

        return submit_tune(self.submit, source, **overrides)

    def selfplay(
        self,
        game: str,
        *,
        games: int,
        rules: str | None = None,
        position: str | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        seed: int | None = None,
        openings: FilePath | Sequence[str] | None = None,
        random_plies: int | None = None,
        variety: int | None = None,
        seats: int | None = None,
        match: str | int | None = None,
        shuffle: bool | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job:
        """Submits self-play. The arguments are the options of `plyworks selfplay`."""
        arguments = _given(locals())
        from plyworks.tournaments.request import games_request

        return games_request("selfplay", arguments).send(self.submit)

    def build_book(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        positions: int | None = None,
        proof: bool = False,
        width: float | None = None,
        nodes: int | None = None,
        depth: int | None = None,
        prove: bool = False,
        solve: bool = False,
        proof_nodes: int | None = None,
        file: FilePath | None = None,
        roots: Iterable[str] | None = None,
        random_setups: int | None = None,
        seed: int | None = None,
        games: FilePath | Job | None = None,
        plies: int | None = None,
        base: FilePath | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job:
        """Submits a book's build. The arguments are the options of `plyworks book build`.

        `roots` holds what the lines of a `file` would. `Job.save_book` writes the book.
        """
        arguments = _given(locals())
        from plyworks.books.request import book_request

        return book_request(**arguments).send(self.submit)


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From a method's `locals()`. Its `**options` take the model's fields that it does not name."""
    named = {name: it for name, it in arguments.items() if name not in ("self", "options")}
    return named | dict(arguments["options"])
