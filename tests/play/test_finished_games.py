"""What the server says of a game that has ended, and who may have it reviewed."""

import httpx
import pytest

from plyworks.inputs.where import Where
from plyworks.play.boards import Forfeit, line_view
from plyworks.play.lobby import seating
from plyworks.play.store import SessionStore
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.play.helpers import WON, in_play, seated


def abandoned_table(store):
    """Seat 2 has resigned after one move. The secret of the player P0 is s0."""
    table = in_play("RRN/MNS")
    table.play(table.players[0], "R@a1", 0)
    table.resign(table.players[1], 0)
    store.add(table)
    return table


def test_each_forfeit_comes_with_the_board_as_its_seat_left_it():
    where = Where("specdescent", armies="RS/RS/RS", moves="R@a1")
    line = line_view(where, [Forfeit(1, 2, "time"), Forfeit(1, 3), Forfeit(9, 1)])
    before = where.reached()
    assert [(it["seat"], it["reason"], it["position"]["position"]) for it in line["forfeits"]] == [
        (2, "time", before.text),
        (3, None, before.after_forfeit(2).text),
    ]
    assert line["positions"][-1]["outcome"]["winner"] == 1


def test_games_that_no_person_played_leave_a_finished_one_on_the_list(server, cluster):
    store = SessionStore(cluster.redis())
    played = abandoned_table(store)
    left, unattended, engine_alone = seated(), in_play("RRN/RRN"), in_play("RRN/RRN")
    left.resign(left.players[0], 0)
    engine_alone.play(engine_alone.players[0], "R@a1", 0)
    engine_alone.players[0] = seating.engine(1)
    for table in (left, unattended, engine_alone):
        table.advance(3_600)
        assert table.phase == "over"
        store.add(table)
    finished = httpx.get(f"{server.url}/api/tables", trust_env=False).json()["finished"]
    ours = {it.id for it in (played, left, unattended, engine_alone)}
    assert ours & {it["id"] for it in finished} == {played.id}


def test_no_round_follows_the_last_of_a_match():
    def outcome(length):
        return line_view(Where("kamisado", moves=WON), match=length)["positions"][-1]["outcome"]

    assert "next_round" in outcome("standard") and "next_round" not in outcome("single")
    with pytest.raises(InputError, match="the match is over"):
        line_view(Where("kamisado", moves=f"{WON} left"), match="single")


def test_a_seat_has_its_own_finished_game_reviewed_and_nothing_else(locked_server, cluster):
    store = SessionStore(cluster.redis())
    ended, playing = abandoned_table(store), in_play("RRN/MNS")
    playing.game.turn_began = store.now() + 3600
    store.add(playing)
    seat, invited = {"X-Plyworks-Seat": "s0"}, {"X-Plyworks-Invitation": ended.invitation}
    with httpx.Client(base_url=locked_server.url, timeout=120, trust_env=False) as friend:

        def answers(table, headers):
            path = f"/api/tables/{table.id}"
            return (
                friend.get(f"{path}/positions", headers=headers).status_code,
                friend.post(f"{path}/review", json={"skip": 1}, headers=headers).status_code,
            )

        assert answers(ended, seat) == (200, 200)
        assert answers(playing, seat) == (409, 409)
        assert answers(ended, invited) == answers(ended, {"X-Plyworks-Seat": "s9"}) == (403, 403)
        other = {"game": "kamisado", "moves": WON}
        review = friend.post(f"/api/tables/{ended.id}/review", json=other, headers=seat)
        assert review.status_code == 422
        for route in ("", "/values", "/review"):
            response = friend.post(f"/api/positions{route}", json=other, headers=seat)
            assert response.status_code == 401
    store.update(type(playing), playing.id, lambda it, now: it.resign(it.players[0], now))


def test_a_review_that_was_stored_without_its_positions_still_gives_them(cluster):
    job = cluster.client.analyse("kamisado", review=True, moves="a1a2 c8c5")
    thrown = job.result()["thrown_wins"]
    assert thrown[0]["position"] == Where("kamisado").reached().text
    bare = [{key: it[key] for key in it if key != "position"} for it in thrown]
    cluster.redis().hset(keys.job(job.id, "output"), "review:0", records.pack([bare, []]))
    assert cluster.client.job(job.id).result()["thrown_wins"] == thrown
