import json

import pytest
from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter

from plyworks import results
from plyworks.kinds import KINDS
from plyworks.store import documents
from plyworks.web import schemas
from tests.support.clusters import eventually
from tests.support.specifications import BOOK, BRIEF, ENDLESS, SELFPLAY, TOURNAMENT


def events_of(response):
    name = "message"
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def test_a_submitted_job_is_the_job_that_the_client_sees(server):
    asked = {"kind": "analyse", "game": "kamisado", "rules": "official", "moves": "d1d5"}
    response = server.http.post("/api/jobs", json=asked | {"depth": 4})
    assert response.status_code == 202
    job_id = response.json()["id"]
    assert response.url.join(response.headers["location"]).path == f"/api/jobs/{job_id}"

    job = server.ended(job_id)
    assert job == server.cluster.client.job(job_id).status()
    direct = server.cluster.client.submit(asked | {"depth": 4}).result()
    assert job["result"]["positions"] == direct["positions"]
    assert server.http.get(f"/api/jobs/{job_id}?result=none").json() == job | {"result": None}


@pytest.mark.parametrize(
    ("specification", "model"),
    [
        (BRIEF | {"all_moves": True}, results.AnalysisResult),
        (TOURNAMENT | {"format": "sprt"}, results.TournamentResult),
        (SELFPLAY, results.SelfPlayResult),
        (BOOK, results.BookResult),
    ],
    ids=lambda it: it["kind"] if isinstance(it, dict) else "",
)
def test_each_kind_runs_and_gives_the_documented_result_and_downloads(server, specification, model):
    job = server.ended(server.submit(specification))
    assert job["state"] == "done"
    TypeAdapter(documents.Job).validate_python(job, strict=True)
    TypeAdapter(model).validate_python(job["result"], strict=True, extra="forbid")

    path = f"/api/jobs/{job['id']}/downloads"
    for offered in server.http.get(path).json():
        response = server.http.get(f"{path}/{offered['name']}")
        direct = b"".join(server.cluster.client.job(job["id"]).download(offered["name"]))
        assert (response.status_code, response.content) == (200, direct)
        assert response.headers["content-type"].startswith(offered["media_type"])
        assert response.headers["content-disposition"].startswith("attachment")


def test_a_long_analysis_is_read_a_part_at_a_time(server):
    lines = [f"a1a{rank}" for rank in range(2, 8)]
    whole = server.ended(server.submit(BRIEF | {"kind": "analyze", "positions": lines}))
    part = server.http.get(f"/api/jobs/{whole['id']}?skip=4&limit=3").json()["result"]
    counts = {"skipped_positions": 4, "total_positions": 6}
    assert part == whole["result"] | counts | {"positions": whole["result"]["positions"][4:]}


def test_a_large_result_comes_in_pieces(server):
    job = server.ended(server.submit(BRIEF | {"review": True, "positions": ["d1d5 a8a6"] * 300}))
    response = server.http.get(f"/api/jobs/{job['id']}")
    assert response.headers["transfer-encoding"] == "chunked"
    assert response.json() == server.cluster.client.job(job["id"]).status()


@pytest.mark.parametrize("asked", [{"all_moves": True}, {"review": True}])
def test_every_part_of_an_analysis_agrees_with_the_whole(server, asked):
    whole = server.ended(server.submit(BRIEF | asked | {"positions": ["d1d5 a8a6", "a1a4"]}))
    positions = whole["result"]["positions"]
    for skip in range(len(positions) + 2):
        part = server.http.get(f"/api/jobs/{whole['id']}?skip={skip}&limit=1").json()["result"]
        assert part["positions"] == positions[skip : skip + 1]
        assert part.get("thrown_wins") == whole["result"].get("thrown_wins")


def test_a_download_takes_options_and_refuses_bad_ones_before_it_starts(server):
    path = f"/api/jobs/{server.ended(server.submit(TOURNAMENT))['id']}/downloads"
    lines = server.http.get(f"{path}/games.jsonl?start=2&limit=3").text.splitlines()
    assert [json.loads(line)["index"] for line in lines] == [2, 3, 4]
    for wrong, named in [("games.jsonl?limit=many", "limit"), ("book.sqlite", "games.jsonl")]:
        response = server.http.get(f"{path}/{wrong}")
        assert response.status_code == 422
        assert named in response.json()["error"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (BRIEF | {"kind": "ponder"}, "unknown job kind 'ponder'"),
        ({"game": "kamisado"}, "kind is missing: choose from analyse"),
        (BRIEF | {"game": "shogi"}, "unknown game 'shogi'"),
        (BRIEF | {"moves": "d1d5 a1a9"}, "move 2"),
        (BRIEF | {"dept": 3}, "did you mean 'depth'"),
        (BRIEF | {"depth": "3"}, "depth must be"),
        (BRIEF | {"priority": 101}, "priority must be"),
        ([BRIEF], "must be a JSON object"),
        (None, "body is missing"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_queues_nothing(server, body, cause):
    before = server.job_count()
    response = server.http.post("/api/jobs", json=body)
    assert response.status_code == 422
    assert cause in response.json()["error"]
    assert server.job_count() == before


@pytest.mark.parametrize(
    "route", ["GET ", "GET /events", "GET /downloads/x", "POST /pause", "DELETE "]
)
def test_an_unknown_job_is_not_found(server, route):
    method, suffix = route.split(" ")
    response = server.http.request(method, f"/api/jobs/0123456789ab{suffix}")
    assert (response.status_code, response.json()["type"]) == (404, "UnknownJobError")


def test_a_job_can_be_paused_resumed_cancelled_and_deleted(server):
    path = f"/api/jobs/{server.submit(ENDLESS)}"
    assert server.http.post(f"{path}/pause").json()["state"] == "paused"
    assert server.http.get(path).json()["result"] is None
    assert len(server.http.get(f"{path}?result=partial").json()["result"]["positions"]) == 1
    assert server.http.post(f"{path}/resume").json()["state"] in ("queued", "running")
    assert server.http.post(f"{path}/cancel").json()["state"] == "cancelled"
    assert server.http.delete(path).status_code == 204
    assert server.http.get(path).status_code == 404


def test_the_same_key_gives_the_same_job(server):
    first = server.submit(BRIEF | {"key": "over HTTP"})
    assert server.submit(BRIEF | {"key": "over HTTP"}) == first


def test_pages_list_each_job_once_while_jobs_come_and_go(server):
    submitted = [server.submit(BRIEF) for _ in range(5)]
    first = server.http.get("/api/jobs?limit=2").json()
    server.submit(BRIEF)
    server.submit(BRIEF)
    server.http.delete(f"/api/jobs/{first['jobs'][-1]['id']}")
    second = server.http.get("/api/jobs", params={"limit": 3, "cursor": first["next"]}).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == submitted[::-1]

    last = server.http.get("/api/jobs", params={"skip": second["total"] - 1}).json()
    assert (len(last["jobs"]), last["next"]) == (1, None)
    assert "500" in server.http.get("/api/jobs?limit=501").json()["error"]


def test_blocks_present_a_page_of_the_result_and_leave_the_job_as_it_is(server):
    job = server.client.submit(BRIEF | {"depth": 1, "positions": ["d1d5"] * 50 + ["a1a4"]})
    last = job.result()["positions"][-1]
    shown = server.http.get(f"/api/jobs/{job.id}/blocks?at=50").json()
    schemas.Presentation.model_validate(shown)
    assert shown["job"] == job.status() | {"result": None}
    assert shown["paging"] == {"at": 50, "first": 50, "size": 50, "total": 51}
    assert shown["blocks"][0]["where"]["position"] == last["position"]
    assert "blocks" not in server.http.get(f"/api/jobs/{job.id}").text
    assert server.http.get(f"/api/jobs/{job.id}/blocks?at=51").json()["paging"]["at"] == 0


def test_events_follow_a_job_to_its_end(server):
    path = f"/api/jobs/{server.submit(ENDLESS)}"
    with server.http.stream("GET", f"{path}/events") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        events = events_of(response)
        for action, state in [("pause", "paused"), ("cancel", "cancelled")]:
            server.http.post(f"{path}/{action}")
            assert any(job["state"] == state for _, job in events)
        assert [(name, job["state"]) for name, job in events] == [("end", "cancelled")]


def test_events_say_so_when_their_job_is_deleted(server):
    path = f"/api/jobs/{server.submit(ENDLESS)}"
    with server.http.stream("GET", f"{path}/events") as response:
        server.http.delete(path)
        name, problem = list(events_of(response))[-1]
    assert (name, problem["type"]) == ("problem", "UnknownJobError")


def metrics_of(server):
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    return {(it.name, *sorted(it.labels.values())): it.value for it in samples}


def test_metrics_count_workers_jobs_streams_and_requests(server):
    path = f"/api/jobs/{server.submit(ENDLESS)}"
    server.http.post(f"{path}/pause")
    with server.http.stream("GET", f"{path}/events") as response:
        events = events_of(response)
        next(events)
        metrics = metrics_of(server)
    assert metrics["plyworks_redis_up",] == metrics["plyworks_event_streams",] == 1
    assert metrics["plyworks_jobs", "analyse", "paused"] == 1
    assert metrics["plyworks_workers", "busy"] + metrics["plyworks_workers", "idle"] == 2
    assert metrics["plyworks_http_requests_total", "/api/jobs/{job_id}/pause", "200", "POST"] >= 1
    eventually(lambda: metrics_of(server)["plyworks_event_streams",] == 0)


def test_the_cluster_and_its_health_are_shown(server):
    cluster = TypeAdapter(documents.Cluster).validate_python(
        server.http.get("/api/cluster").json(), strict=True
    )
    assert (cluster["backend"], len(cluster["workers"])) == ("celery", 2)
    assert server.http.get("/healthz").json() == {"status": "ok"}


def test_openapi_describes_every_kind_and_offers_no_local_key(server):
    document = server.http.get("/openapi.json").json()
    body = document["paths"]["/api/jobs"]["post"]["requestBody"]["content"]["application/json"]
    assert set(body["schema"]["discriminator"]["mapping"]) == set(KINDS)
    described = document["components"]["schemas"]
    assert {"solve", "priority", "moves"} <= set(described["AnalyseSubmission"]["properties"])
    offered = [
        it.get("$ref", "").split("/")[-1]
        for it in described["Job"]["properties"]["result"]["anyOf"]
    ]
    assert offered == [*(load().result.__name__ for load in KINDS.values()), ""]
    assert set(described["Standing"]["properties"]) == set(results.Standing.__annotations__)
    assert "exact distance" in described["AnalysedPosition"]["properties"]["plies"]["description"]
    keys = {key for schema in described.values() for key in schema.get("properties", ())}
    assert "bot" in keys
    assert not keys & {"command", "address", "cwd", "env"}
    assert "HTTPValidationError" not in described
    assert server.http.post("/api/jobs", json=body["example"]).status_code == 202


def test_a_specification_is_kept_only_as_far_as_anybody_may_read_it_back(server):
    def kept(job_id):
        return server.http.get(f"/api/jobs/{job_id}/specification").json()

    assert kept(server.submit(BRIEF)) == BRIEF
    assert kept(server.cluster.client.submit(BRIEF).id) is None
    assert kept(server.submit(BRIEF | {"positions": f"#{'.' * 2**20}\nd1d5\n"})) is None
    keyed = BRIEF | {"key": "the same by either way"}
    assert server.submit(keyed) == server.cluster.client.submit(keyed).id
