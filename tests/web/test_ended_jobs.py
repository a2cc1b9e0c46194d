"""The server makes each answer about an ended job only once."""

import pytest

from tests.support.reference import cases

POSITIONS = "\n".join(it["position"] for it in cases("kamisado_positions") * 30)
ANALYSIS = {"kind": "analyse", "game": "kamisado", "positions": POSITIONS, "depth": 2}


@pytest.mark.parametrize("route", ["", "?skip=3&limit=2", "/blocks", "/blocks?at=70"])
def test_a_second_request_reads_no_output_and_gets_the_same_bytes(server, route):
    job_id = server.ended(server.submit(ANALYSIS))["id"]
    path = f"/api/jobs/{job_id}{route}"
    first = server.http.get(path)
    assert first.json() != server.http.get(f"/api/jobs/{job_id}?limit=1").json()
    assert server.cluster.redis().delete(f"plyworks:job:{job_id}:output")
    assert server.http.get(path).content == first.content
    unchanged = server.http.get(path, headers={"If-None-Match": first.headers["ETag"]})
    assert (unchanged.status_code, unchanged.content) == (304, b"")

    server.http.delete(f"/api/jobs/{job_id}")
    assert server.http.get(path).status_code == 404


def test_an_open_job_is_read_afresh(server):
    job_id = server.submit(ANALYSIS | {"depth": 60})
    path = f"/api/jobs/{job_id}?result=partial"
    assert "ETag" not in server.http.get(path).headers
    server.http.post(f"/api/jobs/{job_id}/cancel")
    assert server.http.get(path).json()["state"] == "cancelled"
