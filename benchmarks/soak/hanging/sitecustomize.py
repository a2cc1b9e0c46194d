"""On the workers' PYTHONPATH: each file in the folder SOAK_HANGS makes one task hang for ever."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

if "worker" in sys.orig_argv or any(it.endswith("default_worker.py") for it in sys.orig_argv[:3]):
    from plyworks_workers import tasks

    def run_or_hang(
        task: dict[str, Any], *rest: Any, run: Any = tasks.run_task, **named: Any
    ) -> Any:
        for order in Path(os.environ["SOAK_HANGS"]).iterdir():
            with suppress(FileNotFoundError):  # Another worker has taken it.
                order.unlink()
                threading.Event().wait()
        return run(task, *rest, **named)

    tasks.run_task = run_or_hang
