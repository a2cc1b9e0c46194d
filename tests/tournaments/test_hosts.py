"""Flagging a host, on seeded tournaments whose games are dealt out as the planner's are."""

from random import Random

import pytest

from plyworks.kinds.tournament.provenance import flag_hosts
from plyworks.kinds.tournament.tally import count_game, no_counts
from plyworks_workers.tournaments.stored import StoredGame

RUNS = 200
HOSTS = ["a", "b", "c", "odd"]


def flags(seed, vice=None, pairs=200, hosts=HOSTS):
    """Openings favour a seat and a player, hosts differ in size, and one game in 200 is late."""
    random, counts = Random(seed), {host: no_counts() for host in hosts}
    left = 0
    for index in range(2 * pairs):
        if not left:
            (host,), left = random.choices(hosts, [3, 1, 2, 2][-len(hosts) :]), random.randint(1, 9)
        if index % 2 == 0:
            for_first_seat, for_new = random.uniform(-0.2, 0.35), random.uniform(-0.1, 0.15)
        left, contestants = left - 1, [index % 2, 1 - index % 2]
        chance = 0.5 + for_first_seat + for_new * (1 if contestants[0] == 0 else -1)
        scorers = 3 if random.random() < 0.1 else 1 if random.random() < chance else 2
        odd = vice if host == "odd" else None
        extras = {"host_speed": 1}
        if random.random() < (0.15 if odd == "slow" else 0.005):
            scorers = random.choice([1, 2])
            extras["forfeits"] = [(0, 3 - scorers, "time")]
        elif odd == "cheat" and random.random() < 0.7:
            scorers = 1 << contestants.index(0)
        elif odd == "second seat":
            scorers = 2
        count_game(counts[host], StoredGame(contestants, "", "", 0, scorers, "", extras))
    return flag_hosts({name: it for name, it in counts.items() if it["games"]}, ["new", "old"], 2)


@pytest.mark.parametrize("pairs", [20, 200])
def test_honest_hosts_are_seldom_flagged(pairs):
    assert sum(bool(flags(seed, pairs=pairs)) for seed in range(RUNS)) <= 0.02 * RUNS


@pytest.mark.parametrize(
    ("vice", "cause"), [("slow", "loss on time"), ("cheat", "scored"), ("second seat", "seat")]
)
def test_the_odd_host_of_four_is_flagged_alone(vice, cause):
    found = [flags(seed, vice) for seed in range(RUNS)]
    assert sum(list(it) == ["odd"] and cause in it["odd"] for it in found) >= 0.95 * RUNS


def test_of_two_hosts_only_losses_on_time_can_name_one():
    assert list(flags(1, "slow", hosts=HOSTS[2:])) == ["odd"]
    assert sorted(flags(1, "cheat", hosts=HOSTS[2:])) == ["c", "odd"]
