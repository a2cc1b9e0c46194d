"""The soak's Redis: a primary and a replica behind one name, each with a small disk of its own."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Any

import redis

from tests.support.replicas import Pair, soon

_LARGEST_LOG_BYTES = 4 * 2**20


class Storage:
    def __init__(self, deployment: Any, network: Any) -> None:
        self.hosts = [network.add_host(f"store-{number}") for number in range(2)]
        for number, host in enumerate(self.hosts):
            (disk := deployment.folder / f"redis-{number}").mkdir()
            host.run("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk)
        self.pair = Pair(deployment, network, self.hosts, ["auto-aof-rewrite-percentage 0"])

    @property
    def connection(self) -> Any:
        return self.pair.primary.connection

    def keep_the_logs_small(self) -> None:
        for server in (self.pair.primary, self.pair.replica):
            self._await_rewrite(server)
            if server.fact("aof_current_size") > _LARGEST_LOG_BYTES:
                self._rewrite(server)

    @contextmanager
    def killed(self) -> Iterator[None]:
        self.pair.primary.service.lose_power()
        yield
        self._start_again()

    def cut_power(self, chance: Random) -> None:
        """Its log loses the last moments, from the middle of a command on."""
        server = self.pair.primary
        self._await_rewrite(server)
        log = server.host.run("sh", "-c", 'ls -v "$0"/*/*.incr.aof', server.data).split()[-1]
        size = int(server.host.run("stat", "--format=%s", log))
        time.sleep(chance.uniform(0.1, 1.5))
        with self.killed():
            server.host.run("truncate", f"--size=<{size + chance.randrange(200)}", log)
        self._rewrite(server)

    def fail_over_to_a_laggard(self, chance: Random) -> None:
        self.pair.let_the_replica_lag()
        time.sleep(chance.uniform(0.1, 1.5))
        self.pair.fail_over_to_the_laggard()

    def close_connections(self) -> None:
        self.connection.client_kill_filter(_type="normal")

    @contextmanager
    def full(self) -> Iterator[None]:
        self.connection.config_set("maxmemory", 1)
        yield
        self.connection.config_set("maxmemory", 0)

    @contextmanager
    def out_of_disk(self) -> Iterator[None]:
        server = self.pair.primary
        self._await_rewrite(server)
        filler = server.data / "filler"
        subprocess.run([*server.host.prefix, "cp", "/dev/zero", filler], capture_output=True)
        with suppress(redis.ResponseError):  # More than its log's last page can take.
            server.connection.set("replicated", "0" * 4096)
        yield
        server.host.run("rm", filler)
        soon(lambda: server.connection.set("replicated", 0), "Redis to write again")
        self._rewrite(server)

    def _rewrite(self, server: Any) -> None:
        """As docs/operations.md says. cluster/log_repair.py has the reasons."""
        server.connection.bgrewriteaof()
        self._await_rewrite(server)

    def _start_again(self) -> None:
        self.pair.primary.service.start()
        self.pair.primary.await_answer()

    def _await_rewrite(self, server: Any) -> None:
        def is_done() -> bool:
            facts = server.connection.info()
            return not (facts["aof_rewrite_in_progress"] or facts["aof_rewrite_scheduled"])

        soon(is_done, "the log to be rewritten")
