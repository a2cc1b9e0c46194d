"""Generated requests, well and badly formed, against every route that OpenAPI lists."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.clusters import cluster_in
from tests.support.servers import TOKEN, serving
from tests.support.specifications import TOURNAMENT

pytestmark = pytest.mark.extended

_CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def run_schemathesis(server, folder, *options):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", _CHECKS, "--seed", "1", "--generation-database", "none"]
    command += ["--header", f"Authorization: Bearer {TOKEN}", "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--no-color", *options]
    # The events of a job or a game that does not end would never end either.
    command += ["--exclude-path-regex", "/events$"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=570)
    print(done.stdout)
    assert done.returncode == 0, done.stderr + server.log()


@pytest.fixture(scope="module")
def unlimited_server(tmp_path_factory):
    """With a rate limit, many requests would never reach their route."""
    limits = ["--requests-per-second", 10**6, "--jobs-per-minute", 10**6]
    with cluster_in(tmp_path_factory.mktemp("fuzzed")) as cluster:
        cluster.up(workers=1)
        with serving(cluster, *limits, token=TOKEN) as server:
            yield server


def test_no_request_about_a_real_job_or_game_causes_a_server_error(unlimited_server, tmp_path):
    """Real IDs take requests past the 404 that generated ones meet."""
    server = unlimited_server
    table = server.http.post("/api/tables", json={"name": "Ann"}).json()
    parameters = {
        "path.job_id": server.ended(server.submit(TOURNAMENT))["id"],
        "path.name": "games.jsonl",
        "path.duel_id": server.http.post("/api/duels", json={}).json()["id"],
        "path.table_id": table["id"],
        "header.x-plyworks-seat": table["secret"],
    }
    lines = [f'"{name}" = "{value}"' for name, value in parameters.items()]
    (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    with_an_id = ["--include-path-regex", "_id", "--exclude-method", "DELETE"]
    run_schemathesis(server, tmp_path, *with_an_id, "--phases", "examples,fuzzing", "-n", "10")
    assert 'route="/api/tables/{table_id}",status="200"' in server.http.get("/metrics").text


def test_no_request_causes_a_server_error(unlimited_server, tmp_path):
    run_schemathesis(unlimited_server, tmp_path, "--phases", "examples,fuzzing", "-n", "20")
