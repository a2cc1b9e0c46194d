"""Generated requests, well and badly formed, against every route that OpenAPI lists."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import TOKEN, serving
from tests.support.specifications import BOOK, BRIEF, TOURNAMENT

_CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def run_schemathesis(server, folder, *options):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", _CHECKS, "--seed", "1", "--generation-database", "none"]
    command += ["--header", f"Authorization: Bearer {TOKEN}", "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--no-color", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=570)
    assert done.returncode == 0, done.stdout + done.stderr + server.log()


@pytest.fixture
def unlimited_server(own_cluster):
    """With a rate limit, many requests would never reach their route."""
    own_cluster.up(workers=1)
    limits = ["--requests-per-second", 10**6, "--jobs-per-minute", 10**6]
    with serving(own_cluster, *limits, token=TOKEN) as server:
        yield server


@pytest.mark.extended
def test_no_request_causes_a_server_error(unlimited_server, tmp_path):
    server = unlimited_server
    # Its ID takes requests past the 404 that a generated one meets.
    for specification in (BRIEF, TOURNAMENT, BOOK):
        job = server.ended(server.submit(specification))
        (tmp_path / "schemathesis.toml").write_text(f'[parameters]\njob_id = "{job["id"]}"\n')
        only_this_job = ["--include-path-regex", "job_id", "--exclude-method", "DELETE"]
        run_schemathesis(server, tmp_path, *only_this_job, "--phases", "fuzzing", "-n", "10")
    (tmp_path / "schemathesis.toml").unlink()

    # The events of a job that does not end would never end either.
    phases = ["--phases", "examples,coverage,fuzzing", "--exclude-path-regex", "/events$"]
    run_schemathesis(server, tmp_path, *phases, "-n", "25")
