"""PI2C bots start from the rows that their own runner deals."""

from random import Random

from plyworks import kinds
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.openings import Openings
from plyworks_workers.tournaments.schedule import SETUP
from tests.players.company import KAMISADO, pi2c_command
from tests.tournaments.stage import movers, tournament

DEALT = {KAMISADO.pi2c_setup(Random(seed)).text for seed in range(8000)}


def test_the_runner_deals_two_of_36_rows_and_the_lower_to_dark():
    rows = [(it[:8], it.split()[0][-8:].lower()) for it in DEALT]
    assert len(DEALT) == 36 * 35 // 2 and len({row for pair in rows for row in pair}) == 36
    assert "bkrnopyg/8/8/8/8/8/8/BKRONPYG 1 -" in DEALT
    assert "bkronpyg/8/8/8/8/8/8/BKRNOPYG 1 -" not in DEALT


def test_a_job_with_a_pi2c_bot_starts_from_those(cluster, tmp_path):
    command = pi2c_command("plain", 1, tmp_path / "log", runner_port="{runner_port}")
    bot = {"name": "team", "protocol": "pi2c", "command": command, "time": 60}
    where = {"game": "kamisado", "rules": "official", "openings": "random-setups"}
    job = cluster.client.tournament(where | {"pairs": 3, "players": [bot, *movers(1)]})
    job.result()
    games = list(job.games())
    assert len({it["start"] for it in games} & DEALT) == 3


def test_other_jobs_and_those_stored_earlier_keep_the_free_shuffle():
    def starts(job, **changes):
        openings = Openings(KAMISADO, records.unpack(job.inputs[SETUP]) | changes, {}.get)
        return [openings.get(number, (0, 1)).start for number in range(5)]

    def prepared(*players):
        fields = tournament(players=[*movers(1), *players])
        return kinds.prepare(fields.pop("kind"), fields)

    shuffled = [KAMISADO.random_setup(Random(f"opening 1 {it}")).text for it in range(5)]
    assert starts(prepared({"name": "engine", "depth": 1})) == shuffled
    job = prepared({"name": "team", "address": "127.0.0.1:1"})
    assert set(starts(job)) <= DEALT
    assert starts(job, pi2c_setups=False) == shuffled  # As the migration leaves it.


def test_more_pairs_than_setups_still_begin_from_them_and_differ():
    fields = tournament(pairs=700, players=[*movers(1), {"name": "team", "address": "127.0.0.1:1"}])
    setup = records.unpack(kinds.prepare(fields.pop("kind"), fields).inputs[SETUP])
    openings = Openings(KAMISADO, setup, {}.get)
    found = [openings.get(number, (0, 1), 699) for number in range(700)]
    assert {it.start for it in found} <= DEALT
    assert len({it.position.text for it in found}) == 700
