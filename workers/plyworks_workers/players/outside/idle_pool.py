"""Keeps a worker's bots running between a job's tasks, so that each is loaded only once."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.protocol.store import TaskStore

MAX_IDLE_BOTS = 8
_IDLE_SECONDS = 300
_WATCH_SECONDS = 0.1
# These settings may change between tasks without a restart, since the bot is told them as it plays.
_PER_TASK_KEYS = ("has_played", "time", "clock", "trial")


class _IdleBot(NamedTuple):
    bot: Bot
    store: TaskStore
    job_id: str
    since: float


class IdleBotPool:
    """A bot is told to quit when its job ends, or after five minutes without a task."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_IdleBot] = []
        self._is_watched = False

    def take(self, job_id: str, player: Player) -> Bot | None:
        with self._lock:
            for it in self._idle:
                if it.job_id == job_id and _fixed_settings(it.bot.player) == _fixed_settings(
                    player
                ):
                    self._idle.remove(it)
                    return it.bot
        return None

    def put(self, bot: Bot, store: TaskStore, job_id: str) -> None:
        bot.context = LocalContext()  # Its quitting must not be cut short by some other task's end.
        with self._lock:
            self._idle.append(_IdleBot(bot, store, job_id, time.monotonic()))
            if len(self._idle) > MAX_IDLE_BOTS:
                close_in_background(self._idle.pop(0).bot)
            if not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._watch, daemon=True).start()

    def clear(self, job_id: str) -> list[Bot]:
        """Removes and returns all of a job's bots."""
        with self._lock:
            bots = [it.bot for it in self._idle if it.job_id == job_id]
            self._idle = [it for it in self._idle if it.job_id != job_id]
        return bots

    def _watch(self) -> None:
        while self._has_idle_bots():
            time.sleep(_WATCH_SECONDS)
            for it in filter(_is_unwanted, self._idle.copy()):
                with self._lock, suppress(ValueError):  # A task has just taken it.
                    self._idle.remove(it)
                    close_in_background(it.bot)

    def _has_idle_bots(self) -> bool:
        with self._lock:
            self._is_watched = bool(self._idle)
            return self._is_watched


def close_in_background(bot: Bot) -> threading.Thread:
    """Closes the bot in a thread, so that it has time to quit cleanly."""
    bot.context = LocalContext()

    def close() -> None:
        bot.close()
        bot.build = None

    closing = threading.Thread(target=close, daemon=True)
    closing.start()
    return closing


def _is_unwanted(it: _IdleBot) -> bool:
    with suppress(it.store.error):
        if it.store.presence([it.job_id]) != ["active"]:
            return True
    return time.monotonic() - it.since > _IDLE_SECONDS


def _fixed_settings(player: Player) -> dict[str, object]:
    return {key: value for key, value in player.items() if key not in _PER_TASK_KEYS}


IDLE_BOTS = IdleBotPool()
