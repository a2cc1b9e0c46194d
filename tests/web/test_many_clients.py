import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from threading import Barrier

import pytest

from plyworks.inputs.where import Where
from tests.support.specifications import BRIEF

CLIENTS = 100


@pytest.mark.extended
def test_a_hundred_clients_submit_and_poll_at_once_and_each_gets_its_own_result(server):
    first_moves = Where("kamisado").reached().legal_moves()[:CLIENTS]
    together = Barrier(CLIENTS)

    def ask(connection, status, method, path, body=None):
        connection.request(method, path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        document = json.load(response)
        assert response.status == status, document
        return document

    def client(move):
        """It polls as fast as it can, and never tries anything twice."""
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=240)) as connection:
            together.wait(120)
            job = ask(connection, 202, "POST", "/api/jobs", json.dumps(BRIEF | {"moves": move}))
            while job["result"] is None:
                job = ask(connection, 200, "GET", f"/api/jobs/{job['id']}")
            return job

    before = server.job_count()
    with ThreadPoolExecutor(CLIENTS) as threads:
        jobs = list(threads.map(client, first_moves))

    assert server.job_count() - before == len({job["id"] for job in jobs}) == CLIENTS
    for move, job in zip(first_moves, jobs, strict=True):
        assert job["state"] == "done"
        asked = Where("kamisado", moves=move).reached().text
        assert job["result"]["positions"][0]["position"] == asked
