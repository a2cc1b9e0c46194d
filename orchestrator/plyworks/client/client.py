"""The Python interface: a `Client` has a method for each kind of job."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plyworks.client.cluster_book import ClusterBook, keep_book
from plyworks.client.job import Job
from plyworks.client.leagues import LeagueClient
from plyworks.client.positions import Position, with_texts
from plyworks.inputs.text_files import FilePath
from plyworks.results import (
    AnalysisResult,
    BookResult,
    SelfPlayResult,
    TournamentResult,
    TrainingResult,
    TuneResult,
)
from plyworks.submitting.request import Request
from plyworks_workers.host.environment import expanded


class Client(LeagueClient):
    """A connection to a cluster.

    `redis` is the URL of an existing cluster, by default $PLYWORKS_REDIS_URL. With neither, the
    local cluster in `home` (by default $PLYWORKS_HOME) is used, and started when it is needed.

    `server` is the URL of a `plyworks serve`, by default $PLYWORKS_SERVER_URL, to work through
    instead of Redis. Its `token` is by default $PLYWORKS_TOKEN, or in $PLYWORKS_TOKEN_FILE. A
    server that runs from `home` with the token that it made there needs neither.
    """

    def analyse(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | Position | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        file: FilePath | None = None,
        positions: Iterable[str | Position] | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        solve: bool = False,
        prove: bool = False,
        all_moves: bool = False,
        review: bool = False,
        fresh: bool = False,
        match: str | None = None,
        lines: int | None = None,
        notation: str | None = None,
        workers: int | None = None,
        table_mb: int | None = None,
        task_nodes: int | None = None,
        weights: FilePath | None = None,
        engine: FilePath | Sequence[str] | Mapping[str, Any] | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job[AnalysisResult]:
        """Submits an analysis. The arguments are the options of `plyworks analyse`.

        Each item of `positions` is a position or a list of moves, and gives one result.
        """
        return Request("analyse", _given(locals())).send(self._submit)

    analyze = analyse

    def tournament(
        self,
        source: FilePath | Mapping[str, Any],
        *,
        priority: int = 0,
        key: str | None = None,
        **overrides: Any,
    ) -> Job[TournamentResult]:
        """Submits a tournament or an SPRT, from a TOML file or a mapping with the same keys.

        `overrides` replace the keys of the same name, as in `tournament("t.toml", pairs=10)`.
        """
        from plyworks.submitting.tournament_file import submit_tournament

        overrides |= {"priority": priority, "key": key}
        probe = self._service.probe_book
        return submit_tournament(self._submit, source, probe_book=probe, **overrides)

    def test(
        self, new: str, old: str, *, file: FilePath = "plyworks.toml", **overrides: Any
    ) -> Job[TournamentResult]:
        """Submits an SPRT between two revisions of the git repository in the current folder."""
        from plyworks.submitting.tournament_file import submit_tournament

        return submit_tournament(self._submit, file, revisions=(new, old), **overrides)

    def tune(self, source: FilePath | Mapping[str, Any], **overrides: Any) -> Job[TuneResult]:
        """Submits a tune, from a TOML file or a mapping. `overrides` replace its keys."""
        from plyworks.submitting.tournament_file import submit_tune

        return submit_tune(self._submit, source, **overrides)

    def selfplay(
        self,
        game: str,
        *,
        games: int,
        rules: str | None = None,
        position: str | Position | None = None,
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
        lines: int | None = None,
        seats: int | None = None,
        match: str | int | None = None,
        shuffle: bool | None = None,
        opening_plies: int | None = None,
        name: str | None = None,
        weights: FilePath | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job[SelfPlayResult]:
        """Submits self-play. The arguments are the options of `plyworks selfplay`."""
        arguments = _given(locals())
        from plyworks.submitting.openings import games_request

        return games_request("selfplay", arguments).send(self._submit)

    def train(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | Position | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        seats: int | None = None,
        time: float | None = None,
        games: int | None = None,
        weights: FilePath | None = None,
        fresh: bool = False,
        rounds: int | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job[TrainingResult]:
        """Submits a training. The arguments are the options of `plyworks train`.

        `Job.save_weights` writes its weights.
        """
        return Request("train", _given(locals())).send(self._submit)

    def build_book(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | Position | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        positions: int | None = None,
        proof: bool = False,
        width: float | None = None,
        position_nodes: int | None = None,
        nodes: int | None = None,
        depth: int | None = None,
        prove: bool = False,
        solve: bool = False,
        proof_nodes: int | None = None,
        file: FilePath | None = None,
        roots: Iterable[str | Position] | None = None,
        random_setups: int | None = None,
        seed: int | None = None,
        winners_only: bool = False,
        games: FilePath | Job[Any] | None = None,
        plies: int | None = None,
        base: FilePath | None = None,
        weights: FilePath | None = None,
        engine: FilePath | Sequence[str] | Mapping[str, Any] | None = None,
        priority: int = 0,
        key: str | None = None,
        **options: Any,
    ) -> Job[BookResult]:
        """Submits a book's build. The arguments are the options of `plyworks book build`.

        `roots` holds what the lines of a `file` would. `Job.save_book` writes the book.
        """
        arguments = _given(locals())
        from plyworks.submitting.book import book_request

        job = book_request(**arguments).send(self._submit)
        if base is not None:
            job._base = expanded(base).absolute()
        return job

    def keep_book(
        self,
        name: str,
        game: str | None = None,
        *,
        positions: int | None = None,
        memory_mb: int | None = None,
        base: FilePath | None = None,
        **options: Any,
    ) -> ClusterBook:
        """Keeps a standing book, or changes its bounds. The options are those of `build_book`."""
        arguments = {"game": game, "positions": positions, "memory_mb": memory_mb, "base": base}
        keep_book(self._service, name, with_texts(arguments | options))
        return ClusterBook(self._service, name)

    def book(self, name: str | Job[Any]) -> ClusterBook:
        """A standing book by its name, or a book job's. Raises `InputError` if there is none."""
        book = ClusterBook(self._service, name.id if isinstance(name, Job) else name)
        job_id = book.job.id
        return ClusterBook(self._service, job_id) if book.name == "last" else book

    def replay(
        self, job: str | Job[Any], index: int, *, command: bool = False, **options: Any
    ) -> Job:
        """Submits a job that plays one of a job's games again, and compares the two.

        With `command` it may run that job's commands and reach its bots, which no server allows.
        """
        options |= {"command": True} if command else {}
        job_id = job.id if isinstance(job, Job) else self.job(job).id
        return self.submit({"kind": "replay", "job": job_id, "index": index, **options})

    def _submit(self, specification: Mapping[str, Any]) -> Job[Any]:
        """For the methods that know their result's type."""
        return self.submit(specification)


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """From a method's `locals()`. Its `**options` take the model's fields that it does not name."""
    named = {name: it for name, it in arguments.items() if name not in ("self", "options")}
    return with_texts(named | dict(arguments["options"]))
