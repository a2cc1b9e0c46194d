"""A running cluster's processes, to be measured from outside."""

import psutil

from plyworks import Client
from plyworks.gateway.service import Service
from plyworks_workers.queue.connection import RedisAddress


def redis_address(client: Client) -> RedisAddress:
    service = client._service
    assert isinstance(service, Service)
    return service.access.address


def orchestrator(client: Client) -> psutil.Process:
    return psutil.Process(client.cluster()["orchestrators"][0]["pid"])


def workers(client: Client) -> list[psutil.Process]:
    return [psutil.Process(worker["pid"]) for worker in client.cluster()["workers"]]


def cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def cluster_cpu_seconds(client: Client) -> float:
    parts = client.cluster()
    members = [parts["redis"], *parts["orchestrators"], *parts["workers"]]
    return sum(cpu_seconds(psutil.Process(it["pid"])) for it in members)


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6
