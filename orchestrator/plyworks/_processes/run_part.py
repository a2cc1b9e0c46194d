"""What a supervised process runs: `python -m plyworks._processes.run_part PART BACKEND`."""

import os
import signal
import sys
from typing import cast

from plyworks_engine.errors import PlyworksError
from plyworks_workers.backends import BackendLost, BackendName
from plyworks_workers.connection import URL_VARIABLE, RedisAddress
from plyworks_workers.logs import log_to_stderr
from plyworks_workers.members import MEMBER_VARIABLE


def main(part: str, backend: BackendName) -> None:
    log_to_stderr()
    # Taken out of the environment, so that no program that a task starts inherits the password.
    address = RedisAddress.parse(os.environ.pop(URL_VARIABLE))
    member_id = os.environ.pop(MEMBER_VARIABLE)
    if part == "orchestrator":
        from plyworks._scheduler.orchestrator import Orchestrator

        orchestrator = Orchestrator(address, backend, member_id)
        signal.signal(signal.SIGTERM, orchestrator.leave_soon)
        orchestrator.run()
    else:
        from plyworks_workers.backends.celery_queue import serve
        from plyworks_workers.worker import Worker

        serve(Worker(address, backend, member_id), address)


if __name__ == "__main__":
    try:
        main(sys.argv[1], cast(BackendName, sys.argv[2]))
    except (PlyworksError, BackendLost) as error:
        sys.exit(str(error))
