"""Tells the autoscaler of an existing Ray how many CPUs the jobs could use.

We send no more tasks than can run, so it would never see a queue. Its version 2 ignores a request
that does not fit whole, and does not publish its maximum. So we bisect for that, by its verdicts.
"""

import logging
import time
from importlib import import_module

_REQUEST_SECONDS = 2
_RECHECK_SECONDS = 60  # How soon a maximum that has been raised is noticed.

_log = logging.getLogger(__name__)


class Ceiling:
    """What is known of the most CPUs that the autoscaler grants."""

    def __init__(self) -> None:
        self._granted = 0
        self._refused: int | None = None
        self._next_recheck = 0.0

    def request_for(self, wanted: int, now: float) -> int:
        if self._refused is None:
            return wanted
        is_due = now > self._next_recheck
        return min(wanted, self._refused if is_due else (self._granted + self._refused) // 2)

    def note_granted(self, cpus: int) -> None:
        self._granted = max(self._granted, cpus)
        if self._refused is not None and cpus >= self._refused:
            self._refused = None

    def note_refused(self, cpus: int, now: float) -> None:
        self._refused = min(cpus, self._refused or cpus)
        self._next_recheck = now + _RECHECK_SECONDS
        if cpus <= self._granted:  # The maximum has been lowered.
            self._granted = 0


class Demand:
    def __init__(self, address: str) -> None:
        self._gcs = import_module("ray._raylet").GcsClient(address=address)
        self._ceiling = Ceiling()
        self._requested: int | None = None
        self._version: int | None = None  # Of Ray's state, from which on it has that request.
        self._next_request = 0.0

    def ask_for(self, cpus: int) -> None:
        # Repeated, since a request stands until anybody replaces it, such as an earlier leader.
        if (cpus or self._requested != 0) and time.monotonic() > self._next_request:
            self._next_request = time.monotonic() + _REQUEST_SECONDS
            self._request(cpus)

    def withdraw(self) -> None:
        if self._requested:
            self._request(0)

    def _request(self, wanted: int) -> None:
        from ray.autoscaler.sdk import request_resources
        from ray.exceptions import RayError

        try:
            if wanted and self._requested:
                self._hear_verdict(self._requested)
            cpus = self._ceiling.request_for(wanted, time.monotonic())
            request_resources(num_cpus=cpus)
            if cpus != self._requested:
                self._requested, self._version = cpus, None
        except RayError as error:
            _log.warning("Ray's autoscaler was not told the demand: %s", error)

    def _hear_verdict(self, requested: int) -> None:
        """Reads what `ray status` does. Version 1 gives no verdict, and grants what fits."""
        reply = import_module("ray.core.generated.autoscaler_pb2").GetClusterStatusReply
        status = reply.FromString(self._gcs.get_cluster_status(timeout_s=_REQUEST_SECONDS))
        report = status.autoscaling_state
        if self._version is None:
            self._version = status.cluster_resource_state.cluster_resource_state_version
        for refused in report.infeasible_cluster_resource_constraints:
            for request in refused.resource_requests:
                if dict(request.request.resources_bundle) == {"CPU": 1}:
                    self._ceiling.note_refused(request.count, time.monotonic())
        has_seen_it = report.last_seen_cluster_resource_state_version > self._version
        if has_seen_it and not report.infeasible_cluster_resource_constraints:
            self._ceiling.note_granted(requested)
