"""The commands as a person types them."""

import re
import signal
import subprocess
import sys

import pytest

from tests.support.clusters import cluster_in
from tests.support.reference import cases

HEAVY_MODULES = {"numba", "ray", "numpy", "scipy", "celery", "fastapi", "pyarrow"}


@pytest.fixture
def no_cluster(tmp_path):
    """Commands that must not start a cluster."""
    with cluster_in(tmp_path / "home") as cluster:
        yield cluster
        assert not (tmp_path / "home").exists()


def test_an_analysis_can_be_fetched_listed_and_deleted_by_its_id(cluster):
    done = cluster.run("analyse", "kamisado", "--moves", "d1d5", "--solve", "--all-moves")
    job_id = re.match(r"job (\w+)\n", done.stderr)[1]
    assert re.search(r"Value: +loss in \d+ plies for seat 2", done.stdout)
    assert not re.search(r"\x1b| $", done.stdout, re.MULTILINE)
    assert cluster.run("result", job_id).stdout == done.stdout

    job = cluster.json("status", job_id)
    assert (job["id"], job["kind"], job["state"], job["error"]) == (job_id, "analyse", "done", None)
    assert job["progress"]["done"] == job["progress"]["total"]
    assert {"positions", "nodes", "cpu_seconds", "wall_seconds"} <= job["result"].keys()
    assert cluster.json("jobs")[0]["id"] == job_id
    cluster.run("delete", job_id)
    assert "unknown job" in cluster.run("status", job_id, status=2).stderr


def test_a_solve_that_runs_out_of_time_says_how_far_it_got(cluster):
    done = cluster.run("analyse", "specdescent", "--armies", "RRN/MNS", "--solve", "--time", "0.2")
    assert re.search(r"not proved: nothing is forced within \d+ plies", done.stdout)


def test_ctrl_c_leaves_the_job_running_and_a_cancelled_job_gives_status_1(cluster):
    def hear_ctrl_c():  # Tests that run in the background have it ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    endless = ["specdescent", "--armies", "RRN/MNS", "--depth", "100", "--json"]
    command = cluster.start("analyze", *endless, preexec_fn=hear_ctrl_c)
    job_id = command.stderr.readline().split()[1]
    command.send_signal(signal.SIGINT)
    assert f"plyworks cancel {job_id}" in command.communicate()[1]
    assert cluster.json("cancel", job_id)["state"] == "cancelled"
    assert cluster.json("wait", job_id, status=1)["state"] == "cancelled"


def test_help_and_status_import_nothing_heavy(cluster):
    job = cluster.json("analyse", "kamisado", "--depth", "2", "--detach")
    cluster.client.job(job["id"]).wait()
    for arguments in (["--help"], ["status", job["id"]], ["status", job["id"], "--json"]):
        command = [sys.executable, "-X", "importtime", "-m", "plyworks", *arguments]
        done = subprocess.run(command, env=cluster.environment, capture_output=True, text=True)
        imported = set(re.findall(r"\| +(\w+)", done.stderr))
        assert done.returncode == 0
        assert "typer" in imported
        assert not imported & HEAVY_MODULES
        assert "plyworks.jobs.specification" not in done.stderr


def test_position_gives_the_moves_and_a_board_that_reads_without_colour(no_cluster):
    case = cases("kamisado_positions")[0]
    document = no_cluster.json("position", "kamisado", "--moves", case["moves"])
    assert (document["position"], document["outcome"]) == (case["position"], None)
    shown = no_cluster.run("position", "kamisado", "--position", case["position"]).stdout
    assert "\x1b" not in shown
    assert all(move in shown for move in document["legal_moves"])


def test_position_gives_the_points_and_refills_of_a_finished_round(no_cluster):
    case = cases("kamisado_round_ends")[0]
    where = ["--rules", "official", "--position", case["position"], "--moves", case["move"]]
    document = no_cluster.json("position", "kamisado", *where)
    assert (document["outcome"]["winner"], document["points"]) == (case["winner"], case["points"])
    assert document["next_round"] == {"left": case["left"], "right": case["right"]}


@pytest.mark.parametrize(
    ("arguments", "nodes"),
    [
        (["kamisado", 6], 7399690),
        (["kamisado", 6, "--rules", "official"], 7399794),
        (["specdescent", 3, "--armies", "RRN/MNS"], 2477328),
    ],
)
def test_perft_counts_the_reference_values(no_cluster, arguments, nodes):
    assert no_cluster.json("perft", *arguments)["nodes"] == nodes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyse", "kamisado", "--moves", "d1d5 b8b7"], "move 2"),
        (["analyse", "kamisado", "--depth", "0"], "depth"),
        (["analyse", "kamisado", "--depth", "deep"], "--depth"),
        (["analyse", "kamisado", "--file", "no such file"], "no such file"),
        (["position", "kamisado", "--position", "8/8"], "8/8"),
        (["perft", "kamisado", "500"], "depth"),
        (["jobs", "redis://:secret@localhost"], "error: give a Redis URL with --redis\n"),
    ],
)
def test_bad_input_gives_status_2_and_starts_nothing(no_cluster, arguments, message):
    assert message in no_cluster.run(*arguments, status=2).stderr


def test_a_redis_that_is_not_there_gives_status_3(no_cluster, tmp_path):
    url = f"unix://{tmp_path}/nobody.sock"
    assert "nobody.sock" in no_cluster.json("jobs", "--redis", url, status=3)["error"]


@pytest.mark.parametrize(
    "arguments", ["position kamisado", "perft kamisado 1 --json", "--help", "position x --json"]
)
def test_output_to_a_full_disk_is_an_error_without_a_traceback(no_cluster, arguments):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        done = no_cluster.run(*arguments.split(), status=2, **streams)
    assert done.stderr.endswith("error: cannot write the output: No space left on device\n")
