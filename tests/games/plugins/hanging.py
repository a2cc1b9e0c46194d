"""A maze that hangs, in the way that a file in the folder $HANGS is named for."""

import ctypes
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from mazes import Maze, Room


def is_due(way):
    """A file that holds "always" stays, and any other acts once."""
    path = Path(os.environ.get("HANGS", "/nonexistent"), way)
    with suppress(FileNotFoundError):
        return path.read_text() == "always" or path.unlink() is None
    return False


class HangingRoom(Room):
    def legal_moves(self):
        if threading.current_thread() is not threading.main_thread():
            if is_due("asleep"):
                time.sleep(10**6)
            if is_due("holding the interpreter"):
                ctypes.PyDLL(None).sleep(10**6)
            if is_due("spinning"):
                while True:
                    pass
        return super().legal_moves()


class HangingMaze(Maze):
    name = "hanging"
    room = HangingRoom

    def __init__(self, variant):
        orchestrator = sys.modules.get("plyworks.scheduler.orchestrator")
        if orchestrator and is_due("slow planner"):
            time.sleep(7)
        if orchestrator and is_due("hung planner"):
            orchestrator._STALL_SECONDS = 2
            time.sleep(10**6)
        super().__init__(variant)
