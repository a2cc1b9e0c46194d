"""Game records as openings, and as a book's roots."""

import json

import pytest

from plyworks import kinds
from plyworks_engine.errors import InputError
from tests.support.tunes import BOT
from tests.tournaments.stage import movers, tournament


def openings(games):
    return [(it["start"], it["moves"][: it["opening_plies"]]) for it in games]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"random_plies": 3},
        {"match": "standard", "random_plies": 2},
        {"game": "specdescent", "seats": 3, "pairs": 2, "adjudication": {"max_plies": 4}},
    ],
)
def test_a_jobs_records_give_its_openings_again(stage, fields):
    job = tournament(players=movers(fields.get("seats", 2)), **fields)
    first = stage.play(job)
    job.pop("random_plies", None)
    for name in ("games.pgn", "games.jsonl"):
        again = stage.play(job | {"openings": first.download(name).decode(), "seed": 2})
        assert openings(again.games()) == openings(first.games())
        assert (
            f"{job['pairs']} different in {first.job.total}" in again.job.settings["input_notes"][0]
        )


@pytest.mark.parametrize("text", ['[Event "x"]\n\n1. d1d5 *\n', '{"moves": ["d1d5"]}\n'])
def test_an_unfinished_game_is_an_opening_as_it_stands(stage, text):
    played = stage.play(tournament(players=movers(2), pairs=1, openings=text))
    assert [moves for _, moves in openings(played.games())] == [["d1d5"]] * 2
    book = {"game": "kamisado", "depth": 1}
    listed = kinds.prepare("book", book | {"roots": "d1d5\n"})
    assert kinds.prepare("book", book | {"roots": text}).inputs == listed.inputs


@pytest.mark.parametrize(
    ("second", "cause"),
    [({"moves": ["d1d8"]}, "d1d8"), ({"moves": [], "game": "specdescent"}, "not of kamisado")],
)
def test_a_bad_record_is_refused_with_its_line(stage, second, cause):
    text = f'{{"moves": ["d1d5"]}}\n{json.dumps(second)}\n'
    with pytest.raises(InputError, match=cause) as refusal:
        stage.enter(tournament(openings=text))
    assert refusal.value.line == 2


@pytest.mark.parametrize("command", ["tournament", "tune"])
def test_the_option_replaces_the_files_openings_from_the_current_folder(cluster, tmp_path, command):
    bot = f'[[players]]\nname = "mine"\ncommand = {json.dumps(BOT["command"])}\ndepth = 1\n'
    rest = {
        "tournament": '[[players]]\nname = "random"\nrandom = true\n',
        "tune": '[[parameters]]\nname = "Alpha"\nstart = 10\nmin = 0\nmax = 100\n',
    }
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci/t.toml").write_text(
        f'game = "kamisado"\nopenings = "start"\n{bot}{rest[command]}'
    )
    (tmp_path / "ci/first.pgn").write_text('[Event "x"]\n\n1. a1a2 *\n')
    (tmp_path / "first.pgn").write_text('[Event "x"]\n\n1. d1d2 *\n')
    arguments = (command, "ci/t.toml", "--pairs", 1, "--openings")
    job = cluster.client.job(cluster.json(*arguments, "first.pgn", cwd=tmp_path)["id"])
    assert {tuple(moves) for _, moves in openings(job.games())} == {("d1d2",)}
    refusal = cluster.json(*arguments, "lost.pgn", cwd=tmp_path, status=2)
    assert f"there is no file {tmp_path / 'lost.pgn'}" in refusal["error"]
