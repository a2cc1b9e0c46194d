"""Jobs of plug-in games: where they go, and that they end although positions repeat."""

import pytest

from plyworks.books.contents import Contents
from plyworks.books.verification import verify
from plyworks_workers.books.file import Book
from tests.games.test_plain_search import rooms, true_values, verdict
from tests.support.clusters import cluster_in
from tests.support.plugins import MAZE, install


@pytest.fixture(scope="module")
def mazes(tmp_path_factory, plugins):
    folder = tmp_path_factory.mktemp("mazes")
    with cluster_in(folder / "home", **install(folder, MAZE | {"absent": "nothing:Here"})) as it:
        it.up()
        yield it


def test_the_cluster_shows_each_workers_games(mazes):
    for worker in mazes.json("cluster")["workers"]:
        assert list(worker["games"]) == ["kamisado", "specdescent", "maze", "chess", "openspiel"]
        assert "No module named 'nothing'" in worker["broken_games"]["absent"]
    assert "maze 1.0" in " ".join(mazes.run("cluster").stdout.split())


def test_analysis_and_self_play(mazes):
    every = rooms(4)[:25]
    job = mazes.client.analyse("maze", rules="4", positions=[it.text for it in every], solve=True)
    due = [verdict(true_values(rooms(4), it.seat)[it]) for it in every]
    assert [it["proved"] for it in job.result()["positions"]] == due
    job = mazes.client.selfplay("maze", rules="100", games=4, depth=3, random_plies=2)
    job.result()
    assert [len(it["players"]) for it in job.games()] == [3] * 4


@pytest.mark.parametrize("seed", [2, 3, 4, 101])
def test_a_book_of_a_whole_maze_ends_and_is_sound(mazes, tmp_path, seed):
    job = mazes.client.build_book("maze", rules=str(seed), positions=100, depth=1)
    job.result()
    job.save_book(tmp_path / "maze.book")
    with Book.open(tmp_path / "maze.book") as book:
        assert verify(book)["ok"]
        for room in rooms(seed)[:25]:
            known = book.probe(room)
            assert known["proved"] in (None, verdict(true_values(rooms(seed), room.seat)[room]))


def test_additions_to_a_large_book_close_no_circle(mazes, tmp_path, monkeypatch):
    monkeypatch.setattr("plyworks_workers.books.schema.LARGE", 1)
    path, excerpts = tmp_path / "maze.book", 0
    for size in range(10, 18):
        base = path if path.exists() else None
        job = mazes.client.build_book("maze", rules="4", base=base, positions=size, depth=1)
        excerpts += "excerpt" in (job.result()["base"] or ())
        job.save_book(path, overwrite=True)
    with Book.open(path) as book:
        assert (verify(book)["ok"], book.about.positions, excerpts) == (True, 17, 7)
        entries = {it.key: it for it in book.entries()}
    assert any(
        sum(map(entries.__contains__, it.children)) > len(it.links) for it in entries.values()
    )


def test_a_proof_that_goes_round_in_a_circle_is_refused(mazes, tmp_path):
    seed, room, move = next(
        (seed, room, room.text.replace("room", "to"))
        for seed in range(50)
        for room in rooms(seed)
        if room.number in room.doors and true_values(rooms(seed), room.seat)[room] > 0
    )
    job = mazes.client.build_book("maze", rules=str(seed), position=room.text, proof=True)
    job.result()
    job.save_book(tmp_path / "sound.book")
    with Book.open(tmp_path / "sound.book") as book:
        assert verify(book)["ok"]
        contents = Contents.read(book)
    (key,) = contents.roots
    contents.entries[key].move_text, contents.entries[key].children[0] = move, key
    contents.link()
    (tmp_path / "forged.book").write_bytes(contents.to_bytes())
    with Book.open(tmp_path / "forged.book") as book:
        assert (verify(book)["problem"], verify(book)["line"]) == (
            "the line goes round in a circle",
            [move],
        )
