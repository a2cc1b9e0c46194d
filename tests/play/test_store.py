"""Games in a real Redis, and Best."""

from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest

from plyworks.cluster.home import Home
from plyworks.play.duels.best_score import BestInFile, BestInRedis
from plyworks.play.duels.duel import Duel
from plyworks.play.lobby import seating
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.session import BusyError, UnknownSessionError, UntimelyError
from plyworks.play.store import KEPT_SECONDS
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from tests.play.helpers import in_play
from tests.support.reference import DATA


def test_of_many_who_join_at_once_only_as_many_as_there_are_seats_get_one(sessions):
    sessions.add(table := LobbyTable.create(3, "3:2"))

    def join(number):
        player = seating.person(f"P{number}", str(number))
        try:
            sessions.update(LobbyTable, table.id, lambda it, now: it.join(player, now))
        except UntimelyError:
            return None
        return player.name

    with ThreadPoolExecutor(12) as threads:
        admitted = set(threads.map(join, range(12))) - {None}
    assert admitted == {it.name for it in sessions.read(LobbyTable, table.id).players}
    assert len(admitted) == 3


def test_a_change_that_is_overtaken_is_made_again_on_the_newer_game(sessions):
    sessions.add(duel := Duel.ladder(sessions.now()))
    seen = []

    def resign(it, now):
        seen.append(list(it.moves))
        if len(seen) == 1:
            sessions.update(Duel, duel.id, lambda other, now: other.play("d1d4", now))
        it.resign(now)

    stored = sessions.update(Duel, duel.id, resign)
    assert seen == [[], ["d1d4"]]
    assert (stored.moves, stored.forfeit, stored.revision) == (["d1d4"], "resignation", 3)


def test_a_finished_game_makes_room_and_one_in_play_does_not(sessions):
    duels = [Duel.ladder(sessions.now()) for _ in range(3)]
    for duel in duels:
        sessions.add(duel)
    with pytest.raises(BusyError, match="3 games"):
        sessions.add(Duel.ladder(0))
    sessions.update(Duel, duels[1].id, Duel.resign)
    sessions.add(newest := Duel.ladder(0))
    with pytest.raises(UnknownSessionError):
        sessions.read(Duel, duels[1].id)
    assert {it.id for it in sessions.active(Duel)} == {duels[0].id, duels[2].id, newest.id}


def test_tables_that_nobody_played_at_make_room_before_an_older_finished_game(sessions):
    def add(table):
        sessions.add(table, is_spare=lambda it: it.is_abandoned)
        return table.id

    def kept():
        return {it.id for it in (*sessions.active(LobbyTable), *sessions.past(LobbyTable))}

    played, left = in_play("RRN/RRN"), LobbyTable.create(2, "3:2")
    left.join(seating.person("Host", "secret"), 0)
    for table in (played, left):
        table.resign(table.players[0], 0)
    finished, closed, idle = map(add, (played, left, LobbyTable.create(2, "3:2")))
    for table, hours in ((finished, 3), (idle, 2)):
        sessions.redis.zincrby("plyworks:play:tables", -3_600_000 * hours, table)
    waiting = set()
    for others in ({finished, closed}, {finished}, set()):
        waiting.add(add(LobbyTable.create(2, "3:2")))
        assert kept() == waiting | others


def test_a_game_goes_a_week_after_its_last_move_and_has_no_expiry_that_invites_eviction(sessions):
    sessions.add(old := Duel.ladder(0))
    sessions.add(live := Duel.ladder(0))
    sessions.redis.zincrby("plyworks:play:duels", -1000 * (KEPT_SECONDS + 7_200), old.id)
    sessions.update(Duel, live.id, Duel.resign)
    assert sessions.redis.ttl(f"plyworks:play:duel:{live.id}") == -1
    with pytest.raises(UnknownSessionError):
        sessions.read(Duel, old.id)


def test_only_games_whose_time_has_come_are_due(sessions):
    sessions.add(Duel.ladder(sessions.now() + 1_000))
    sessions.add(late := Duel.ladder(sessions.now() - 31))
    assert sessions.due() == [("duel", late.id)]
    sessions.update(Duel, late.id, Duel.advance)
    assert sessions.due() == []


def test_an_hour_without_a_server_takes_two_seconds_off_the_clocks(sessions):
    sessions.now()
    played = int(sessions.redis.hget("plyworks:play:time", "played"))
    sessions.redis.hincrby("plyworks:play:time", "real", -3_600_000)
    assert sessions.now() == (played + 2_000) / 1_000


def test_a_game_from_a_newer_release_is_refused(sessions):
    sessions.redis.hset("plyworks:play:duel:abc", "record", msgpack.packb((99, {})))
    with pytest.raises(ClusterError, match="upgrade"):
        sessions.read(Duel, "abc")


def test_best_only_rises_and_is_kept(sessions, tmp_path):
    for reopen in (lambda: BestInRedis(sessions.redis), lambda: BestInFile(Home(tmp_path / "a b"))):
        assert reopen().read() == 0
        for score in (2, 5, 3):
            reopen().raise_to(score)
        assert reopen().read() == 5


def test_the_stored_sample_of_best_still_opens():
    assert BestInFile(Home(DATA / "samples")).read() == 7


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('{"version": 2}', "upgrade"),
        ("", "delete it"),
        ("[1]", "delete it"),
        ('{"version": 1, "best": "9"}', "delete it"),
    ],
)
def test_a_newer_or_damaged_best_is_named_and_left_alone(tmp_path, text, remedy):
    (tmp_path / "ladder.json").write_text(text)
    with pytest.raises(InputError, match=rf"ladder\.json.*{remedy}"):
        BestInFile(Home(tmp_path)).raise_to(1)
    assert (tmp_path / "ladder.json").read_text() == text
