"""A primary and its replica, behind one address that follows the primary, or behind Sentinels."""

from contextlib import suppress
from pathlib import Path

import redis

from plyworks.cluster.home import Home
from plyworks.cluster.redis_server import choose_server
from plyworks_workers.queue.connection import RedisAddress
from tests.support.clusters import eventually
from tests.support.deployments import PASSWORD, free_port
from tests.support.networks import THIS_HOST

NAME = "primary"


def soon(condition, what):
    def attempt():
        with suppress(redis.RedisError):
            return condition()

    return eventually(attempt, 120, what)


class Server:
    def __init__(self, deployment, name, host, port, settings=()):
        self.host, self.port = host, port
        self.data = deployment.folder / name
        self.socket = Path(deployment.socket_path).with_name(f"{name}.sock")
        self.data.mkdir(exist_ok=True)
        lines = [
            f"bind {host.address}\nport {port}\nunixsocket {self.socket}",
            f'requirepass "{PASSWORD}"\nmasterauth "{PASSWORD}"\ndir "{self.data}"',
            'appendonly yes\nsave ""\nrepl-diskless-sync-delay 0\nloglevel warning',
            *settings,
        ]
        configuration = deployment.folder / f"{name}.conf"
        configuration.write_text("\n".join(lines) + "\n", encoding="utf-8")
        self.service = deployment.start(name, [_server(deployment), configuration], host)
        self.connection = RedisAddress(socket_path=str(self.socket), password=PASSWORD).connect()
        self.await_answer()

    def await_answer(self):
        def answers():
            assert self.service.is_running(), self.service.log()
            return self.connection.ping()

        soon(answers, "Redis")

    def fact(self, name):
        return self.connection.info().get(name)

    def follow(self, primary):
        self.connection.replicaof(primary.host.address, primary.port)


class Pair:
    """The deployment's own socket is a link to the primary's. In a network, so is `NAME`."""

    def __init__(self, deployment, network=None, hosts=(THIS_HOST, THIS_HOST), settings=()):
        self._deployment, self._network = deployment, network
        self.primary, self.replica = (
            Server(deployment, f"redis-{n}", host, 6379 if network else free_port(), settings)
            for n, host in enumerate(hosts)
        )
        self.replica.follow(self.primary)
        self._point_at_the_primary()
        deployment.url = f"redis://{NAME}" if network else f"unix://{deployment.socket_path}"
        self.await_replica()

    def await_replica(self):
        """Until it has all that the primary has now."""
        with self.primary.connection.pipeline(transaction=False) as both:
            soon(lambda: both.incr("replicated").wait(1, 1000).execute()[1], "the replica")

    def fail_over_as_planned(self):
        """Nothing is lost, and no connection is closed."""
        self.await_replica()
        self.primary.connection.execute_command("FAILOVER")
        soon(lambda: self.replica.fact("role") == "master", "the failover")
        self.swap()
        soon(lambda: self.replica.fact("master_failover_state") == "no-failover", "its end")

    def let_the_replica_lag(self):
        """It takes writes from now on, so whoever has only read from it is sent away first."""
        self.await_replica()
        self.replica.connection.client_kill_filter(_type="normal")
        self.replica.connection.replicaof("NO", "ONE")

    def fail_over_to_the_laggard(self):
        self.swap()
        self.replica.follow(self.primary)

    def swap(self):
        self.primary, self.replica = self.replica, self.primary
        self._point_at_the_primary()

    def start_sentinel(self, password=""):
        """Returns its place in a URL. It is patient, so that no busy machine sets it off."""
        port = free_port()
        lines = [
            f'bind 127.0.0.1\nport {port}\nrequirepass "{password}"',
            f"sentinel monitor {NAME} 127.0.0.1 {self.primary.port} 1",
            f'sentinel auth-pass {NAME} "{PASSWORD}"',
            f"sentinel down-after-milliseconds {NAME} 600000",
            f"sentinel failover-timeout {NAME} 5000",
        ]
        configuration = self._deployment.folder / f"sentinel-{port}.conf"
        configuration.write_text("\n".join(lines) + "\n", encoding="utf-8")
        self._deployment.start("sentinel", [_server(self._deployment), configuration, "--sentinel"])
        self.sentinel = RedisAddress("127.0.0.1", port, password=password).connect()
        soon(lambda: self.sentinel.sentinel_slaves(NAME), "the Sentinel to know the replica")
        return f"127.0.0.1:{port}"

    def _point_at_the_primary(self):
        link = Path(self._deployment.socket_path)
        link.with_suffix(".new").symlink_to(self.primary.socket)
        link.with_suffix(".new").replace(link)
        if self._network:
            self._network.point(NAME, self.primary.host)


def _server(deployment):
    return choose_server(Home(deployment.folder)).path
