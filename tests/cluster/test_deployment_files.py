"""docker/ and deploy/: checked by the tools that need no engine, and their commands run."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import choose_server
from plyworks.store.durability import await_disk
from plyworks_workers.queue.connection import RedisAddress
from tests.support.clusters import eventually
from tests.support.reference import cases, value_of

ROOT = Path(__file__).parents[2]
DOCKER, DEPLOY = ROOT / "docker", ROOT / "deploy"
TOOLS = Path(sys.executable).parent


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def compose_services(backend):
    def read(name):
        return yaml.safe_load((DOCKER / name).read_text())["services"]

    services = read(f"compose.{backend}.yaml")
    for name, service in services.items():
        if base := service.get("extends"):
            services[name] = read(base["file"])[base["service"]] | service
    return services


def test_the_files_name_the_installed_ray_and_no_release_of_plyworks():
    text = "".join(it.read_text() for it in [*DOCKER.glob("*.yaml"), *DEPLOY.rglob("*.yaml")])
    assert not re.findall(r"(?:plyworks:|newTag: )[\d.]+", text)
    assert re.findall(r'rayVersion: "(.*)"', text) == [version("ray")]


def test_keda_scales_the_workers_by_a_figure_that_the_server_gives(cluster):
    def read(name):
        return list(yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text()))[-1]

    scaling, workers = read("keda/scaled-object.yaml")["spec"], read("celery/worker.yaml")
    trigger = scaling["triggers"][0]["metadata"]
    (container,) = workers["spec"]["template"]["spec"]["containers"]
    assert scaling["scaleTargetRef"]["name"] == workers["metadata"]["name"]
    assert trigger["targetValue"] == container["resources"]["limits"]["cpu"]
    assert trigger["url"].endswith("/api/cluster")
    # A third worker is wanted only for over a minute of work, and this takes far longer anywhere.
    job = cluster.client.selfplay("kamisado", games=10**6, depth=10)
    eventually(lambda: cluster.client.cluster()[trigger["valueLocation"]] > 2)
    job.cancel()
    eventually(lambda: cluster.client.cluster()[trigger["valueLocation"]] == 0)


@pytest.mark.extended
def test_the_compose_files_and_manifests_fit_their_schemas():
    schema = ["--builtin-schema", "vendor.compose-spec"]
    run(TOOLS / "check-jsonschema", *schema, *DOCKER.glob("compose.*.yaml"))
    folders = [DEPLOY / "kubernetes" / name for name in ("base", "celery")]
    manifests = [it for folder in folders for it in folder.iterdir() if it.stem != "kustomization"]
    verdicts = run(TOOLS / "kubernetes-validate", "--strict", *manifests)
    assert verdicts.count("passed") == sum(it.read_text().count("\nkind: ") for it in manifests)


@pytest.mark.extended
def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    for unit in (DEPLOY / "systemd").glob("*.service"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/plyworks/bin", str(TOOLS)))
    assert "plyworks-" not in run("systemd-analyze", "verify", *tmp_path.iterdir())


class Containers:
    """Runs each container's own command on a host of its own, with the secrets in their place."""

    def __init__(self, network, deployment):
        self._network, self._deployment = network, deployment
        self._secrets = deployment.folder / "secrets"
        run(DOCKER / "make-secrets", self._secrets)
        self.hosts = {}

    def start(self, name, command, environment, health, secrets_at="/run/secrets"):
        host = self.hosts[name] = self._network.add_host(name)
        host.run("mount", "--no-mtab", "-t", "tmpfs", "tmpfs", "/run")
        host.run("mkdir", "-p", secrets_at)
        host.run("cp", *self._secrets.iterdir(), secrets_at)
        folder = self._deployment.folder / name
        folder.mkdir()
        # The system's Redis goes before the wheel's, and this environment's Python before both.
        path = (
            f"/usr/bin:{os.environ['PATH']}" if "redis" in name else f"{TOOLS}:{os.environ['PATH']}"
        )
        setting = ["env", f"--chdir={folder}", f"PATH={path}", *map("=".join, environment.items())]
        service = self._deployment.start(name, [*setting, *command], host)

        def is_healthy():
            assert service.is_running(), service.log()
            return not subprocess.run(
                [*host.prefix, *setting, *health], capture_output=True
            ).returncode

        eventually(is_healthy, 300, f"{name} to be healthy")

    def check_a_job_through(self, server):
        case = cases("kamisado_positions")[0]
        job = ["analyse", "kamisado", "--position", case["position"], "--solve", "--json"]
        access = ["--server", f"http://{server}:8000", "--token-file", self._secrets / "token"]
        output = self._network.add_host("user").run(TOOLS / "plyworks", *job, *access)
        assert value_of(json.loads(output)["result"]["positions"][0]) == case["value"]["ladder"]
        password = (self._secrets / "password").read_text()
        commands = [process.cmdline() for process in self._deployment.processes()]
        assert password not in f"{commands}{self._deployment.logs()}"


@pytest.mark.extended
def test_the_compose_services_become_healthy_and_run_a_job(network, deployment, backend):
    containers = Containers(network, deployment)
    for name, service in compose_services(backend).items():
        command = [it.replace("$$", "$") for it in service["command"]]
        form, *health = (it.replace("$$", "$") for it in service["healthcheck"]["test"])
        containers.start(
            name,
            command if name == "redis" else ["plyworks", *command],
            service.get("environment", {}),
            ["sh", "-c", *health] if form == "CMD-SHELL" else health,
        )
    containers.check_a_job_through("serve")


@pytest.mark.extended
def test_the_kubernetes_containers_become_ready_and_run_a_job(network, deployment):
    def read(name):
        return list(yaml.safe_load_all((DEPLOY / "kubernetes" / f"{name}.yaml").read_text()))[-1]

    containers, settings = Containers(network, deployment), read("base/settings")["data"]
    for workload in map(read, ["base/redis", "base/orchestrator", "celery/worker", "base/serve"]):
        (container,) = workload["spec"]["template"]["spec"]["containers"]
        probe = container["readinessProbe"]
        if "httpGet" in probe:
            url = f"http://127.0.0.1:{container['ports'][0]['containerPort']}{probe['httpGet']['path']}"
            health = ["python", "-c", f"import urllib.request as it; it.urlopen({url!r})"]
        else:
            health = probe["exec"]["command"]
        containers.start(
            workload["metadata"]["name"],
            container.get("command") or ["plyworks", *container["args"]],
            settings if "envFrom" in container else {},
            health,
            container["volumeMounts"][-1]["mountPath"],
        )
    containers.check_a_job_through("plyworks-serve")


@pytest.mark.extended
def test_the_systemd_commands_run_a_job(network, deployment):
    lines = (DEPLOY / "systemd" / "environment").read_text().splitlines()
    settings = dict(line.split("=", 1) for line in lines if line and line[0] != "#")
    settings["PLYWORKS_PASSWORD_FILE"] = str(deployment.password_file)
    (deployment.folder / "token").write_text("a-token-of-enough-characters\n")
    host = network.add_lone_host("server")
    deployment.start_redis(host, port=6379)
    for unit in (DEPLOY / "systemd").glob("*.service"):
        line = re.search(r"ExecStart=/opt/plyworks/bin/(.*)", unit.read_text())[1]
        line = re.sub(r"\$(\w+)", lambda it: settings[it[1]], line)
        program, *arguments = shlex.split(line.replace("%d", str(deployment.folder)))
        deployment.start(unit.stem, [TOOLS / program, *arguments], host, settings)
    access = ["--server", "http://127.0.0.1:8000", "--token-file", deployment.folder / "token"]
    job = [*host.prefix, TOOLS / "plyworks", "analyse", "kamisado", "--solve", *access]
    assert "win" in eventually(
        lambda: subprocess.run(job, capture_output=True, text=True).stdout, 240
    )


@pytest.mark.parametrize("name", ["docker", "kubernetes", "systemd"])
def test_redis_syncs_every_write_until_plyworks_relaxes_that(name, tmp_path):
    if name == "docker":
        script = compose_services("celery")["redis"]["command"][-1].replace("$$", "$")
    elif name == "kubernetes":
        *_, workload = yaml.safe_load_all((DEPLOY / "kubernetes/base/redis.yaml").read_text())
        script = workload["spec"]["template"]["spec"]["containers"][0]["command"][-1]
    else:
        script = f"exec redis-server - <<END\n{(DEPLOY / 'systemd/redis.conf').read_text()}END\n"
    (tmp_path / "password").write_text("secret")
    script = re.sub(r"/run/secrets/\S*password", "password", script)
    program = shlex.quote(choose_server(Home(tmp_path)).path)
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # A socket's path may not be long.
        address = RedisAddress(socket_path=f"{short}/redis.sock", password="secret")
        private = f"port 0\nunixsocket {address.socket_path}\nrequirepass secret\n"
        script = script.replace("redis-server - <<END\n", f"{program} - <<END\n{private}")
        with subprocess.Popen(["sh", "-c", script], cwd=tmp_path) as server:
            try:
                redis = address.connect()
                eventually(Path(address.socket_path).exists)
                assert redis.config_get("append*")["appendonly"] == "yes"
                assert redis.config_get("append*")["appendfsync"] == "always"
                await_disk(redis)
                assert redis.config_get("append*")["appendfsync"] == "everysec"
            finally:
                server.kill()
