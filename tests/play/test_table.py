"""A SpecDescent table from its first player to its result, on a clock that the tests set."""

from random import Random

import pytest

from plyworks.inputs.where import Where
from plyworks.play.boards import Forfeit, follow
from plyworks.play.lobby import seating
from plyworks.play.lobby.armies import random_army
from plyworks.play.lobby.table import ARMY_SECONDS, LobbyTable
from plyworks.play.lobby.view import points, table_view
from plyworks.play.session import Reply, UntimelyError
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records
from tests.play.helpers import in_play, seated
from tests.support.reference import cases


def move(table, typed, now=0):
    table.play(table.players[table.game.position.seat - 1], typed, now)


def clocks(table, now):
    return table_view(table, now, None)["game"]["clocks"]


@pytest.mark.parametrize(("seats", "clock"), [(2, "1.5:0"), (3, "5:0"), (2, "soon"), (4, "3:2")])
def test_a_clock_must_come_from_the_table_for_that_many_players(seats, clock):
    with pytest.raises(InputError):
        LobbyTable.create(seats, clock)


@pytest.mark.parametrize("name", ["", "  ", "x" * 31, "a\x1b[2J", "a\u202eb"])
def test_an_empty_long_or_disguised_name_is_refused(name):
    with pytest.raises(InputError, match="name"):
        seating.person(name, "secret")


def test_every_order_of_seats_is_drawn_and_a_full_table_takes_nobody():
    tables = [seated(3, seed=seed) for seed in range(60)]
    assert len({tuple(it.name for it in table.players) for table in tables}) == 6
    with pytest.raises(UntimelyError, match="no free seat"):
        tables[0].join(seating.engine(1), 0)


def test_a_table_closes_when_its_last_person_leaves():
    table = LobbyTable.create(3, "3:2")
    table.join(seating.person("A", "a"), 0)
    table.join(seating.engine(1), 0)
    table.resign(table.holder_of("a"), 0)
    assert (table.phase, table.holder_of("a"), table.holder_of("")) == ("closed", None, None)


def test_three_players_never_share_a_colour():
    table = seated(3, engines=1)
    first, second = (it for it in table.players if it.key)
    table.choose_colour(first, "red", 0)
    with pytest.raises(UntimelyError, match="taken red"):
        table.choose_colour(second, "red", 0)
    table.advance(ARMY_SECONDS)
    assert first.colour == "red"
    assert len({it.colour for it in table.players} & set(seating.COLOURS)) == 3


@pytest.mark.parametrize(
    ("army", "cause"),
    [
        ("RRR", "costs 15"),
        ("RR", "exactly 3"),
        ("R1R2S", "only one"),
        ("XSS", "unknown piece"),
        ("R/R/S", "cannot read"),
        ("S4SS", "level 4"),
    ],
)
def test_a_bad_army_is_refused_with_its_cause(army, cause):
    table = seated()
    with pytest.raises(InputError, match=cause):
        table.choose_army(table.players[0], army, 0)


def test_armies_stay_hidden_until_play_begins():
    table = seated()
    table.choose_army(table.players[0], "q s s", 0)
    seen_by = [[it["army"] for it in table_view(table, 0, you)["players"]] for you in table.players]
    assert seen_by == [["QSS", None], [None, None]]


def test_supers_get_twenty_seconds_and_what_was_given_by_then_stands():
    table = seated()
    first, second = table.players
    table.choose_army(first, "RRN", 5)
    table.choose_army(second, "MNS", 8)
    table.give_supers(first, "R2RN1", False, 27.9)
    with pytest.raises(InputError, match="only its Supers"):
        table.give_supers(second, "QSS", True, 27.9)
    assert (table.phase, table.due()) == ("supers", 28)
    with pytest.raises(UntimelyError):
        table.give_supers(second, "M3NS", True, 28)
    assert table.game.armies == "R2RN1/MNS"


def test_pieces_without_supers_get_no_time_for_them():
    roster = 'version = 1\nname = "w"\n[[pieces]]\nletter = "W"\nname = "W"\nprice = 1\nmoves = "W"'
    table = LobbyTable.create(2, "3:2", roster)
    table.join(seating.person("A", "a"), 0)
    table.join(seating.engine(1), 0)
    table.choose_army(table.holder_of("a"), "WWW", 1)
    assert table.phase == "playing"
    with pytest.raises(InputError, match="no 3 pieces"):
        LobbyTable.create(2, "3:2", roster.replace("price = 1", "price = 5"))


def test_each_first_drop_has_ten_extra_seconds_for_each_minute_and_they_are_not_kept():
    table = in_play("RRN/MNS", "3:2")
    assert table.due() == 210
    move(table, "R@a1", 10)
    move(table, "M@h8", 45)
    assert clocks(table, 45) == [182, 177]
    assert clocks(table, 55) == [172, 177]
    assert table.due() == 45 + 182


def test_a_move_after_the_flag_has_fallen_loses():
    table = in_play("RRN/MNS", "2:0")
    with pytest.raises(UntimelyError, match="over"):
        move(table, "R@a1", 140)
    assert (points(table), clocks(table, 999), table.due()) == ([0, 1], [0, 120], None)


def test_with_three_players_a_flag_puts_one_out_and_resets_the_trails():
    table = in_play("RN/MS/QS", "1.5:0")
    for typed in ("R@a1", "M@c8", "Q@h3", "a1a2"):
        move(table, typed)
    table.advance(90)
    position = table.game.position
    assert (table.phase, position.seats_left, position.seat) == ("playing", (1, 3), 3)
    assert position.side(1).trail == {8}
    assert clocks(table, 100) == [90, 0, 80]


def test_resigning_out_of_turn_leaves_the_movers_clock_running():
    table = in_play("RN/MS/QS", "1.5:0")
    table.resign(table.players[2], 50)
    assert (table.game.position.seat, table.due()) == (1, 105)
    with pytest.raises(UntimelyError, match="already out"):
        table.resign(table.players[2], 51)


def test_resigning_before_play_gives_the_other_player_the_game_at_once():
    table = seated()
    table.resign(table.players[0], 3)
    assert (table.phase, points(table)) == ("over", [0, 1])


def test_the_engine_is_charged_for_its_search_and_not_for_waiting():
    table = next(t for seed in range(9) if (t := seated(engines=1, seed=seed)).players[0].level)
    table.advance(ARMY_SECONDS)
    table.advance(1_000)
    for _ in range(3):
        table.advance(now := table.game.turn_began + (5_000 if table.engine_turn() else 0))
        chosen = table.game.position.legal_moves()[0]
        if turn := table.engine_turn():
            table.take_reply(turn, Reply(chosen, 0.5), now)
        else:
            move(table, chosen, now)
    assert clocks(table, now) == [183.5, 182]


def test_a_draw_shares_the_point_among_the_seats_left():
    for case in cases("specdescent_endings")[:8]:
        table = in_play(case["armies"])
        for typed in case["moves"].split():
            move(table, typed)
        left = table.game.position.seats_left
        assert table.phase == "over"
        assert points(table) == [(s in left) / len(left) for s in range(1, table.seats + 1)]


@pytest.mark.parametrize("seed", range(24))
def test_whatever_players_do_the_table_stays_sound_and_ends(seed):
    random, now = Random(seed), 0.0
    table = seated(2 + seed % 2, "2:1", engines=seed % 3 // 2, seed=seed)
    while not table.is_over:
        assert table.due() is not None
        now += random.expovariate(1 / 2.5)
        table.advance(now)
        before = table.model_dump()
        try:
            _act(table, random, now)
        except InputError:
            assert table.model_dump() == before
        table = LobbyTable.model_validate(records.unpack(records.pack(table.model_dump())))
        if table.game:
            most = 120 + len(table.game.moves)
            assert all(0 <= seconds <= most for seconds in clocks(table, now))

    game = table.game
    left = [Forfeit(it.ply, it.seat) for it in game.exits if it.reason != "captured"]
    replayed = follow(Where("specdescent", armies=game.armies, moves=" ".join(game.moves)), left)
    assert replayed.positions[-1].text == game.text
    assert sum(points(table)) == pytest.approx(1)
    assert len(game.exits) == table.seats - len(game.position.seats_left)
    assert table.due() is None


def _act(table, random, now):
    player = random.choice([it for it in table.players if it.key])
    army = random_army(table.seats, table.roster, random)
    legal = (table.game and table.game.position.legal_moves()) or ["R@a1"]
    if turn := table.engine_turn():
        table.take_reply(turn, Reply(random.choice(legal), 0.1), now)
        return
    actions = {
        lambda: table.choose_colour(player, random.choice(seating.COLOURS), now): 5,
        lambda: table.choose_army(player, army, now): 5,
        lambda: table.give_supers(player, player.army or army, random.random() < 0.5, now): 5,
        lambda: table.play(player, random.choice([*legal, "a1a1"]), now): 100,
        lambda: table.resign(player, now): 0.7,
    }
    random.choices(list(actions), list(actions.values()))[0]()


def test_an_army_that_was_not_confirmed_stands_and_a_dealt_one_is_marked():
    table = seated()
    keen, idle = table.players
    table.choose_army(keen, "QSS", 1, is_ready=False)
    table.choose_army(idle, "RRN", 1)
    assert table.phase == "armies"
    idle.army = None
    table.advance(table.phase_ends)
    assert (keen.army, keen.is_army_dealt, idle.is_army_dealt) == ("QSS", False, True)


def test_only_a_waiting_engine_can_be_unseated():
    table = LobbyTable.create(3, "3:2")
    for player in (seating.person("Host", "s"), seating.engine(1)):
        table.join(player, 0)
    for place in (1, 3):
        with pytest.raises(UntimelyError, match=f"not in place {place}"):
            table.unseat_engine(place, 0)
    table.unseat_engine(2, 0)
    assert [it.name for it in table.players] == ["Host"]
    with pytest.raises(UntimelyError, match="seats have been drawn"):
        seated(engines=1).unseat_engine(2, 0)
