"""No change of the retention settings deletes a job unless its caller has agreed."""

import os
import pty
import random
from dataclasses import replace

import pytest

from plyworks import InputError
from plyworks.store.jobs import JobStore
from plyworks_workers.queue import keys
from tests.support.servers import TOKEN
from tests.users.team import JOB

_DAY_MILLISECONDS = 86_400_000


def end_jobs(team, ages_in_days):
    for age in ages_in_days:
        job = team.direct.submit(JOB)
        job.cancel()
        team.redis.zincrby(keys.ENDED, -age * _DAY_MILLISECONDS, job.id)


@pytest.mark.parametrize("seed", range(3))
def test_the_number_that_is_asked_about_is_the_number_that_goes(team, seed):
    chance, store = random.Random(seed), JobStore(team.redis)
    client = team.client(TOKEN) if seed else team.direct
    end_jobs(team, [day + 0.5 for day in chance.choices(range(12), k=12)])
    for most in range(14, 0, -2):
        change = {chance.choice(["keep_days", "keep_jobs"]): chance.choice([0, most, most - 1])}
        before, settings, announced = store.counts().jobs, client.config(), 0
        try:
            client.config(**change)
        except InputError as error:
            announced = error.parameters["jobs"]
            assert announced > 0 and client.config() == settings
            client.config(**change, delete_jobs=True)
        settings |= change
        assert settings == client.config(**change)
        store.delete_expired(settings["keep_days"], settings["keep_jobs"])
        assert before - store.counts().jobs == announced
    assert store.counts().jobs < 12


@pytest.mark.extended
def test_the_command_asks_a_person_and_refuses_a_script(team, cluster):
    end_jobs(team, [1.5, 2.5, 3.5])
    url = replace(cluster.home.redis_address(), database=7).secret_url()
    environment = cluster.environment | {"PLYWORKS_REDIS_URL": url}

    def typed(answer, status):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        streams = {"stdin": terminal, "stderr": terminal}
        process = cluster.start("config", "keep_jobs", 2, env=environment, **streams)
        process.communicate()
        assert process.returncode == status
        shown = os.read(keyboard, 10_000).decode()
        os.close(keyboard)
        os.close(terminal)
        return shown

    assert "deletes 1 ended job for good" in typed(b"\n", 2)
    assert team.direct.config()["keep_jobs"] == 0
    typed(b"y\n", 0)
    assert team.direct.config()["keep_jobs"] == 2
    script = ["config", "keep_days", 1]
    refused = cluster.run(*script, env=environment, status=2, input="y\n")
    assert "delete 2 ended jobs" in refused.stderr and "--delete-jobs" in refused.stderr
    assert cluster.json(*script, "--delete-jobs", env=environment)["keep_days"] == 1
