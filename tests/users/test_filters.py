"""Listing jobs by owner, kind, state and text."""

import random

import pytest

from plyworks import InputError
from plyworks.store.job_filter import JobFilter
from plyworks.store.jobs import JobStore, Submission
from tests.support.servers import TOKEN

WORDS = ["Straße", "ÉCLAIR", "50%", "[a-z]", "two words", "İz"]


@pytest.fixture
def jobs(team):
    """Sixty different jobs, the newest first."""
    rng = random.Random(1)
    for _ in range(60):
        store = JobStore(team.redis, owner=rng.choice(["", "Ann", "anna", "bob"]))
        kind, title = rng.choice(["analyse", "tournament", "tune"]), " ".join(rng.sample(WORDS, 2))
        job = store.submit(Submission(kind, title, 1, {}, {}), 0, None)
        store.control(job, rng.choice(["cancel", "pause", "resume"]))
    return team.direct.jobs(100)


def passing(jobs, owner, kind, state, text):
    states = {"open": ("queued", "paused"), "ended": ("cancelled",)}.get(state, (state,))
    return [
        job["id"]
        for job in jobs
        if (not owner or (job["owner"] or "").lower() == owner.lower())
        and (not kind or job["kind"] == kind)
        and (not state or job["state"] in states)
        and all(
            any(word in (job[key] or "").casefold() for key in ("id", "kind", "owner", "title"))
            for word in text.casefold().split()
        )
    ]


def test_every_way_in_lists_the_jobs_that_pass_page_by_page(team, jobs):
    rng, remote, sizes = random.Random(2), team.client(TOKEN), set()
    for _ in range(40):
        wanted = {
            "owner": rng.choice(["", "", "ann", "BOB"]),
            "kind": rng.choice(["", "", "tune"]),
            "state": rng.choice(["", "", "open", "ended", "paused"]),
            "text": rng.choice(
                ["", "STRASSE", "éclair tour", "%", "[a-z]", "an", jobs[9]["id"][:5]]
            ),
        }
        expected = passing(jobs, **wanted)
        sizes.add(len(expected))
        for client in (team.direct, remote):
            assert [it["id"] for it in client.jobs(4, skip=1, **wanted)] == expected[1:5]
        in_small_steps = JobFilter.read(**wanted).matches(team.redis, at_once=rng.randint(1, 30))
        assert [job for job, _ in in_small_steps] == expected

        listed, query = [], wanted | {"limit": 7}
        while query.get("cursor", "") is not None:
            headers = {"Authorization": f"Bearer {TOKEN}"}
            page = team.http.get(f"{team.url}/api/jobs", params=query, headers=headers).json()
            assert page["total"] == len(expected)
            listed += [it["id"] for it in page["jobs"]]
            query["cursor"] = page["next"]
        assert listed == expected
    assert 0 in sizes and max(sizes) > 14


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"state": "finished"}, "unknown state 'finished': choose from queued"),
        ({"kind": "match"}, "unknown job kind 'match': choose from analyse"),
        ({"owner": 7}, "owner must be a text"),
        ({"text": "x" * 201}, "up to 200 characters"),
    ],
)
def test_a_wrong_filter_is_refused(team, wanted, cause):
    for client in (team.direct, team.client(TOKEN)):
        with pytest.raises(InputError, match=cause):
            client.jobs(**wanted)
