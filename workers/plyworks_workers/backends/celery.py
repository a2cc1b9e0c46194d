"""The Celery back end, with our Redis as its broker."""

import logging
import os
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import redis
from celery import Celery
from celery.worker.consumer import Consumer
from kombu.transport import redis as redis_transport

from plyworks_workers.host.logs import Complaints
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import (
    CONNECT_SECONDS,
    KEEPALIVE,
    REPLY_SECONDS,
    RedisAddress,
)
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.members import GameVersion
from plyworks_workers.worker import Worker

_TASK = "plyworks.run"
_QUEUE = f"tasks-{COMPATIBILITY}"  # So that a worker of another version never takes a message.
_RETRY_SECONDS = 0.5

_log = logging.getLogger(__name__)


def _queue(game_version: GameVersion | None) -> str:
    return _QUEUE if game_version is None else f"{_QUEUE}-{game_version.game}-{game_version.code}"


class _Channel(redis_transport.Channel):  # type: ignore[misc]
    from_transport_options = (
        *redis_transport.Channel.from_transport_options,
        "connection_class",
        "connection_class_ssl",
    )


class Transport(redis_transport.Transport):  # type: ignore[misc]
    """Uses our connections, which check a pin, and leave a primary when the Sentinels have."""

    Channel = _Channel


def create_app(address: RedisAddress) -> Any:
    # Celery lets these override its configuration, and they may be set for another program.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    if address.socket_path:
        path = quote(address.socket_path)
        broker = f"redis+socket://{address.credentials}{path}?virtual_host={address.database}"
    else:
        broker = f"redis://{address.credentials}{address.host_and_port}/{address.database}"
    app = Celery("plyworks", broker=broker, fixups=[], set_as_current=False)
    app.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        accept_content=["json"],
        task_publish_retry=False,
        # Leases, not acknowledgements, bring back a dead worker's task.
        task_acks_late=False,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_use_ssl=address.tls_arguments or None,
        broker_transport_options={
            "global_keyprefix": f"{keys.PREFIX}celery:",
            "ack_emulation": False,
            "priority_steps": [0],
            "max_retries": 0,
            "socket_connect_timeout": CONNECT_SECONDS,
            "socket_timeout": REPLY_SECONDS,
            "socket_keepalive": True,
            "socket_keepalive_options": KEEPALIVE,
        },
    )
    if address.sentinels or address.pin:
        app.conf.broker_transport = f"{__name__}:{Transport.__name__}"
        for option in ("connection_class", "connection_class_ssl"):
            app.conf.broker_transport_options[option] = address.connection_class()
    return app


class CeleryBackend:
    def __init__(self, address: RedisAddress) -> None:
        self.note = ""
        self._app = create_app(address)
        self._producer: Any = None
        self._complaints = Complaints(_log)

    def send(self, names: Sequence[TaskName], game_version: GameVersion | None = None) -> None:
        try:
            producer = self._connected_producer()
            for name in names:
                self._app.send_task(
                    _TASK,
                    [str(name)],
                    queue=_queue(game_version),
                    producer=producer,
                    ignore_result=True,
                )
        except Exception as error:  # Whatever kombu raises, the names will be sent again.
            self._complaints.warn(f"Celery could not send a message: {error}")
            self._producer = None

    def tend(self, live_workers: int) -> int:
        if self._producer is None:
            self.send([])  # Connects, so that the next job does not wait for that.
        return live_workers

    def want(self, workers: int) -> None:
        """Celery starts no hosts. Whatever does reads the figure from `plyworks serve`."""

    def close(self) -> None:
        """Celery's workers outlive the sender, so there is nothing to hand back."""

    def _connected_producer(self) -> Any:
        if self._producer is None:
            connection = self._app.connection_for_write()
            self._producer = self._app.amqp.Producer(connection.default_channel, auto_declare=False)
        return self._producer


class _PromptConsumer(Consumer):  # type: ignore[misc]
    """Celery waits up to half a minute between attempts to connect, which would stall jobs."""

    def ensure_connected(self, connection: Any) -> Any:
        while True:
            try:
                connection.connect()
                return connection
            except Exception:  # The worker's heartbeat has logged the cause.
                time.sleep(_RETRY_SECONDS)

    def create_task_handler(self, *arguments: Any) -> Any:
        """Drops all but our messages. Others could call any task, with callbacks and options."""
        handle = super().create_task_handler(*arguments)

        def handle_if_ours(message: Any) -> None:
            if _is_ours(message):
                handle(message)
            else:
                _log.warning("a message in Celery's queue is not one of ours, and is dropped")
                message.ack()

        return handle_if_ours

    def on_connection_error_after_connected(self, error: Exception) -> None:
        super().on_connection_error_after_connected(error)
        # A full or read-only Redis takes the next connection at once, and refuses its first write.
        time.sleep(_RETRY_SECONDS if isinstance(error, redis.ResponseError) else 0)


def _is_ours(message: Any) -> bool:
    try:
        [name], keywords, follow_ups = message.decode()  # It refuses anything but JSON.
        headers = message.headers
        # Celery lets the headers stand in for the follow-ups in the body.
        has_more = any([keywords, *follow_ups.values(), *map(headers.get, follow_ups)])
        is_whole = follow_ups.keys() == {"callbacks", "errbacks", "chain", "chord"}
        return headers["task"] == _TASK and isinstance(name, str) and is_whole and not has_more
    except Exception:
        return False


def _is_news(record: logging.LogRecord) -> bool:
    """Celery logs each refusal by Redis as a lost connection. The heartbeat logs the cause."""
    details = (*(record.args or ()), *(record.exc_info or ()))
    return not any(isinstance(it, redis.ResponseError) for it in details)


def serve(worker: Worker, address: RedisAddress) -> None:
    """Runs a Celery worker in this process for ever.

    The solo pool makes one process one slot, which our supervisor can watch and start again.
    """
    app = create_app(address)
    logging.getLogger(Consumer.__module__).addFilter(_is_news)

    def run(name: str) -> None:
        worker.run(TaskName.parse(name))

    app.task(name=_TASK)(run)
    worker.join()
    worker.load_engine()
    app.WorkController(
        queues=[_queue(it) for it in (None, *worker.game_versions)],
        pool_cls="solo",
        concurrency=1,
        consumer_cls=_PromptConsumer,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        ready_callback=lambda _: worker.announce_ready(),
    ).start()
