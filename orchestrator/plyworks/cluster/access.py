"""Connects a client to its cluster: the Redis that the user named, or else the local cluster."""

import dataclasses
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

from plyworks.cluster.home import Home
from plyworks.cluster.local import LocalCluster
from plyworks.inputs.text_files import FilePath, read_text
from plyworks.store.jobs import JobStore
from plyworks.store.migrate import migrate
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.approvals import Approvals
from plyworks_workers.queue.connection import URL_VARIABLE, RedisAddress, explaining

PASSWORD_FILE_VARIABLE = "PLYWORKS_PASSWORD_FILE"


def named_address(url: str | None, password_file: FilePath | None) -> RedisAddress | None:
    url = url or os.environ.get(URL_VARIABLE)
    if not url:
        return None
    address = RedisAddress.parse(url)
    if password_file := password_file or os.environ.get(PASSWORD_FILE_VARIABLE):
        password = read_text(password_file, max_bytes=4096).strip()
        if not password or "\n" in password:
            raise InputError(
                f"{password_file} must hold the password on one line, and nothing else"
            )
        address = dataclasses.replace(address, password=password)
    return address


class Access:
    def __init__(
        self, url: str | None, password_file: FilePath | None, home: FilePath | None = None
    ) -> None:
        self._named = named_address(url, password_file)
        self._home = Home(home)
        self.local = None if self._named else LocalCluster(self._home)
        self._is_attached = False

    @cached_property
    def address(self) -> RedisAddress:
        if self._named:
            return self._named
        assert self.local
        self.local.home.create()
        return self.local.home.redis_address()

    @cached_property
    def approvals(self) -> Approvals:
        """The data folder's, unless the cluster is another one."""
        is_own = self._named is None or self._home.is_at(self._named)
        return Approvals(self._home.path if is_own else None)

    @cached_property
    def _store(self) -> JobStore:
        return JobStore(self.address.connect())

    @contextmanager
    def store(self, may_start: bool = True) -> Iterator[JobStore]:
        """Yields a running cluster's job store, and turns Redis's errors into `ClusterError`."""
        may_start = may_start and not self._is_attached
        if self.local and not may_start and not self.local.is_running():
            raise ClusterError("the local cluster is not running: `plyworks up` starts it")
        starts = self.local if may_start else None
        with (
            explaining(self.address),
            starts.in_use(self._store.redis) if starts else nullcontext(),
        ):
            migrate(self._store.redis)
            yield self._store

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Keeps a local cluster from stopping for idleness. It is not restarted after `down`."""
        with self.store():
            self._is_attached = True
            try:
                yield
            finally:
                self._is_attached = False
