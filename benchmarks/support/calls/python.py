"""Every Python call. A call that submits a job is timed until it returns the job's handle."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import plyworks
from benchmarks.support.calls.inputs import Calls, Inputs


def python_calls(inputs: Inputs) -> Calls:
    yield from _submissions(inputs)
    yield from _jobs(inputs)
    yield from _standing_books(inputs)
    yield from _leagues(inputs)
    yield from _users(inputs)
    yield from _without_a_cluster(inputs)


def _drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def _submissions(inputs: Inputs) -> Calls:
    client, size, path = inputs.client, inputs.size, inputs.path
    positions = path("positions.txt").read_text()
    specification = {"kind": "analyse", "game": "kamisado", "positions": positions, "depth": 40}
    calls: dict[str, Callable[[], plyworks.Job[Any]]] = {
        "Client.analyse": partial(client.analyse, "kamisado", file=path("positions.txt"), depth=2),
        "Client.submit": partial(client.submit, specification),
        "Client.selfplay": partial(client.selfplay, "kamisado", games=size.games),
        "Client.tournament": partial(client.tournament, path("round-robin.toml")),
        "Client.tune": partial(client.tune, path("tune.toml")),
        "Client.train": partial(client.train, "specdescent", games=size.pairs),
        "Client.build_book": partial(client.build_book, "kamisado", positions=size.book),
        "Client.replay": partial(client.replay, inputs["selfplay"], size.games - 1),
        "Job.extend, an analysis": partial(client.job(inputs["analysis"]).extend, depth=4),
        "Job.extend, a tournament": partial(client.job(inputs["tournament"]).extend, pairs=2),
    }
    for name, call in calls.items():
        yield name, call
        client.job("last").delete()
    job = client.submit(specification)
    yield "Job.pause", job.pause
    yield "Job.resume", job.resume
    yield "Job.cancel", job.cancel
    yield "Job.delete", job.delete


def _jobs(inputs: Inputs) -> Calls:
    client, path = inputs.client, inputs.path
    yield "Client.job", partial(client.job, inputs["analysis"])
    yield "Client.jobs", partial(client.jobs, inputs.size.jobs)
    yield "Client.cluster", client.cluster
    yield "Client.config", client.config
    for name in ("analysis", "review", "tournament", "selfplay", "tune", "training", "grown"):
        yield f"Job.result of {{{name}}}", client.job(inputs[name]).result
    analysis, games = client.job(inputs["analysis"]), client.job(inputs["selfplay"])
    yield "Job.status", games.status
    yield "Job.snapshot", games.snapshot
    yield "Job.wait", games.wait
    yield "Job.watch", lambda: _drain(games.watch())
    yield "Job.games", lambda: _drain(games.games())
    yield "Job.download, positions.jsonl", lambda: _drain(games.download("positions.jsonl"))
    yield "Job.arrays", lambda: _drain(games.arrays())
    yield "Job.positions", lambda: _drain(analysis.positions())
    yield "Job.to_pandas", analysis.to_pandas
    yield "Job.save_book", partial(client.job(inputs["grown"]).save_book, path("saved.book"))
    save_weights = client.job(inputs["training"]).save_weights
    yield "Job.save_weights", partial(save_weights, path("saved.weights"))
    result = analysis.result()
    yield "show", partial(plyworks.show, result)
    yield "to_pandas", partial(plyworks.to_pandas, result)


def _standing_books(inputs: Inputs) -> Calls:
    client = inputs.client
    yield "Client.books", client.books
    yield "Client.book", partial(client.book, "kept")
    kept = client.book("kept")
    yield "ClusterBook.probe", kept.probe
    yield "ClusterBook.info", kept.info
    yield "ClusterBook.save", partial(kept.save, inputs.path("kept.book"))
    yield "Client.keep_book", partial(client.keep_book, "queued", "kamisado")
    yield "ClusterBook.queue", partial(client.book("queued").queue, moves="d1d5")
    yield "ClusterBook.drop", client.book("queued").drop


def _leagues(inputs: Inputs) -> Calls:
    client, rated = inputs.client, inputs.client.league("rated")
    yield "Client.leagues", client.leagues
    yield "League.show", rated.show
    yield "League.games", lambda: _drain(rated.games())
    yield "League.retire", partial(rated.retire, "p2")
    yield "Client.create_league", partial(client.create_league, "new", inputs.path("league.toml"))
    league = client.league("new")
    yield "League.add", partial(league.add, inputs.path("more.toml"))
    for job in client.jobs(2):
        client.job(job["id"]).cancel()
    yield "League.rate", league.rate
    yield "League.drop", league.drop


def _users(inputs: Inputs) -> Calls:
    client = inputs.client
    yield "Client.add_user", partial(client.add_user, "viewer", "viewer")
    yield "Client.change_user", partial(client.change_user, "viewer", role="worker")
    yield "Client.replace_token", partial(client.replace_token, "viewer")
    yield "Client.revoke_user", partial(client.revoke_user, "viewer", replace_results=True)
    yield "Client.users", client.users


def _without_a_cluster(inputs: Inputs) -> Calls:
    reach = partial(
        plyworks.position, "specdescent", position=inputs["start"], moves=inputs["moves"]
    )
    yield "position", reach
    position = reach()
    yield "Position.legal_moves", lambda: position.legal_moves
    yield "Position.after", partial(position.after, position.legal_moves[0])
    yield "Position.words", partial(position.words, position.legal_moves[0])
    yield "Position.to_dict", position.to_dict
    yield "Position.observation", position.observation
    yield "Position.legal_mask", position.legal_mask
    yield "env", lambda: plyworks.env("specdescent", position=position).reset()
    yield "Book", lambda: plyworks.Book(inputs.path("grown.book")).close()
    with plyworks.Book(inputs.path("grown.book")) as book:
        yield "Book.probe", book.probe
        yield "Book.info", book.info
        yield "Book.verify", book.verify
        yield "Book.entries", lambda: _drain(book.entries())
        yield "Book.openings", partial(book.openings, 5)
        yield "Book.tree", partial(book.tree, plies=2)
        yield "Book.puzzles", partial(book.puzzles, 1)
