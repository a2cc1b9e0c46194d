import heapq
from itertools import accumulate

from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks.gateway.limits import Allowance


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(0, 0.3), min_size=1, max_size=200))
def test_no_more_turns_are_given_than_the_burst_and_the_rate_allow(gaps):
    allowance = Allowance(per_second=4, burst=3, longest_wait=0.5)
    turns = [now + wait for now in accumulate(gaps) if (wait := allowance.take("a", now)) <= 0.5]
    assert turns
    for count, turn in enumerate(turns, start=1):
        assert count <= 3 + 4 * (turn - turns[0]) + 1e-6


def test_one_clients_flood_costs_another_nothing():
    allowance = Allowance(per_second=1, burst=2)
    assert [allowance.take("a", 0) for _ in range(4)] == [0, 0, 1, 1]
    assert allowance.take("b", 0) == 0
    assert allowance.take("a", 1) == 0


def test_clients_that_await_their_answers_are_slowed_and_never_refused():
    allowance = Allowance(per_second=400, burst=2000, longest_wait=0.5)
    next_requests = [0.0] * 190
    for _ in range(10_000):
        wait = allowance.take("loopback", next_requests[0])
        assert wait <= 0.5
        heapq.heapreplace(next_requests, next_requests[0] + wait)
    assert next_requests[0] > 19
