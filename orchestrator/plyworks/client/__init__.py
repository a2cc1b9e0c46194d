"""The Python interface: a `Client` has a method for each kind of job."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plyworks.analysis.requests import submit_analysis
from plyworks.gateway.base_client import BaseClient
from plyworks.gateway.job import Job
from plyworks.inputs.text_files import FilePath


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
    ) -> Job:
        """Submits an analysis. The arguments are the options of `plyworks analyse`.

        `positions` holds what the lines of a `file` would: each a position or a list of moves.
        """
        return submit_analysis(
            self.submit,
            game,
            rules=rules,
            position=position,
            moves=moves,
            armies=armies,
            roster=roster,
            file=file,
            positions=positions,
            depth=depth,
            nodes=nodes,
            time=time,
            solve=solve,
            prove=prove,
            all_moves=all_moves,
            review=review,
            fresh=fresh,
            task_nodes=task_nodes,
            priority=priority,
            key=key,
        )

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
    ) -> Job:
        """Submits self-play. The arguments are the options of `plyworks selfplay`."""
        from plyworks.tournaments.selfplay.arguments import submit_selfplay

        return submit_selfplay(
            self.submit,
            game,
            games=games,
            rules=rules,
            position=position,
            moves=moves,
            armies=armies,
            roster=roster,
            depth=depth,
            nodes=nodes,
            time=time,
            seed=seed,
            openings=openings,
            random_plies=random_plies,
            variety=variety,
            seats=seats,
            match=match,
            shuffle=shuffle,
            priority=priority,
            key=key,
        )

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
    ) -> Job:
        """Submits a book's build. The arguments are the options of `plyworks book build`.

        `roots` holds what the lines of a `file` would. `Job.save_book` writes the book.
        """
        from plyworks.books.requests import book_specification

        specification = book_specification(
            game,
            rules=rules,
            position=position,
            moves=moves,
            armies=armies,
            roster=roster,
            positions=positions,
            proof=proof,
            width=width,
            nodes=nodes,
            depth=depth,
            prove=prove,
            solve=solve,
            proof_nodes=proof_nodes,
            file=file,
            roots=roots,
            random_setups=random_setups,
            seed=seed,
            games=games,
            plies=plies,
            base=base,
            priority=priority,
            key=key,
        )
        return self.submit(specification)
