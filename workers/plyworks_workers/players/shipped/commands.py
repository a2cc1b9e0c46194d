"""Runs a shipped bot's `build` or `bench` to its end, and keeps enough of what it writes."""

from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.record import Stream
from plyworks_workers.protocol.context import Context, TaskContext

WITH_ONE_STREAM = ("/bin/sh", "-c", 'exec "$@" </dev/null >&2')  # Then a name, and the command.

_KEPT_OUTPUT = 3_000  # Characters from each end: a compiler's first error is the telling one.


class Output:
    def __init__(self) -> None:
        self._text = ""

    def __call__(self, stream: Stream, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * _KEPT_OUTPUT + 3:
            self._text = f"{self._text[:_KEPT_OUTPUT]}\n…\n{self._text[-_KEPT_OUTPUT:]}"

    def __str__(self) -> str:
        return self._text.strip()


def run_to_end(process: BotProcess, seconds: float, context: Context, activity: str) -> str:
    """Returns how the command failed, or nothing if it succeeded."""
    wait = Wait(seconds, "end", context, process)
    try:
        _tell(context, activity)
        while True:
            process.begin_turn()  # It may write any amount.
            process.raise_if_ended()
            wait.step()
    except Misconduct as ending:
        return "" if process.exit_status == 0 else str(ending)
    finally:
        _tell(context, "")
        process.end()


def _tell(context: Context, activity: str) -> None:
    if isinstance(context, TaskContext):
        context.activity = activity
