"""Creates a task's outside bots, and coordinates them with other tasks' bots on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from cachetools import FIFOCache

from plyworks_workers.players.base import BasePlayer
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.outside.host_locks import ADDRESS, HostLock, host_lock
from plyworks_workers.players.outside.idle_pool import IDLE_BOTS, MAX_IDLE_BOTS, close_in_background
from plyworks_workers.players.outside.permission import is_from_the_owner, permitted
from plyworks_workers.players.pi2c import player as pi2c
from plyworks_workers.players.settings import Player
from plyworks_workers.players.shipped.bench import checked_bench
from plyworks_workers.players.shipped.building import BuildFailed, built
from plyworks_workers.players.shipped.cache import Build
from plyworks_workers.players.ugi import player as ugi
from plyworks_workers.protocol.context import Context, LocalContext, TaskContext
from plyworks_workers.protocol.files import InputReader

# Build failures by job and bot, so that a bot which forfeits its games is not rebuilt for each.
_UNBUILT: FIFOCache[tuple[str, str], str] = FIFOCache(maxsize=1000)


class BotManager:
    def __init__(
        self, context: Context, job_id: str, read_input: InputReader | None = None
    ) -> None:
        self.has_bots = False
        self.keeps_bots = False
        self._admitted: list[Bot] = []
        self._context = context
        self._job_id = job_id
        self._read_input = read_input
        self._recent: list[Bot] = []

    @property
    def notices(self) -> list[str]:
        return sorted({notice for bot in self._admitted for notice in bot.notices})

    @property
    def whole_options(self) -> list[str]:
        bots = (it for it in self._admitted if isinstance(it, ugi.UgiBot))
        return sorted({name for bot in bots for name in bot.whole_options})

    def admit(self, player: Player) -> Bot:
        self.has_bots = True
        player, build = self.prepare(player)
        self._admitted.append(bot := self._find_bot(player))
        bot.build = build
        return bot

    def prepare(self, player: Player) -> tuple[Player, Build | None]:
        """Checks that this worker may run the player, and builds and benches shipped code."""
        is_owners = isinstance(self._context, LocalContext) or is_from_the_owner(player)
        player = permitted(player, is_owners).copy()
        if "source" not in player:
            return player, None
        subject = self._job_id, player["name"]
        if subject not in _UNBUILT:
            try:
                player, build = built(player, self._context, self._job_id, self._read_input)
            except BuildFailed as failure:
                if not player.get("forfeits_if_absent"):
                    raise
                _UNBUILT[subject] = str(failure)
            else:
                # A wrong count may be the host's fault, so it never forfeits the bot's games.
                if "bench" in player:
                    count = checked_bench(player, build, self._context, self._job_id)
                    player["bench_nodes"] = count
                return player, build
        return player | {"unbuilt": _UNBUILT[subject]}, None

    def release(self) -> None:
        """Moves the bots to the idle pool if they are kept, or else closes them in parallel."""
        context, leaving = self._context, []
        for bot in self._admitted:
            if self.keeps_bots and bot.can_idle and isinstance(context, TaskContext):
                IDLE_BOTS.put(bot, context.store, self._job_id)
            elif bot.can_idle and (
                isinstance(context, TaskContext) or not context.stopped.is_set()
            ):
                leaving.append(bot)
            else:
                bot.close()
                bot.build = None
        leaving += [] if self.keeps_bots else IDLE_BOTS.clear(self._job_id)
        for closing in [close_in_background(bot) for bot in leaving]:
            while closing.is_alive() and not context.stopped.is_set():
                closing.join(0.02)

    def _find_bot(self, player: Player) -> Bot:
        is_timed = "time" in player or "clock" in player
        if player["protocol"] == "pi2c":
            if not is_timed:
                player["time"] = pi2c.DEFAULT_MOVE_SECONDS
            return pi2c.Pi2cBot(player, self._context, self._job_id)
        if not (is_timed or "depth" in player or "nodes" in player):
            player["time"] = ugi.DEFAULT_MOVE_SECONDS
        if idle := IDLE_BOTS.take(self._job_id, player):
            idle.player, idle.context = player, self._context
            return idle
        return ugi.UgiBot(player, self._context)

    @contextmanager
    def game_locks(self, seated: Sequence[BasePlayer]) -> Iterator[None]:
        """Holds, for one game, the locks on the ports and addresses that its bots cannot share."""
        bots = [each for each in seated if isinstance(each, Bot)]
        self._end_idle_bots(bots)
        with ExitStack() as stack:
            # All workers lock in the same order and hold nothing between games, so none deadlock.
            for name in sorted({bot.lock_name for bot in bots if bot.lock_name}):
                turn = stack.enter_context(host_lock(name, self._context))
                for bot in (each for each in bots if each.lock_name == name):
                    stack.callback(bot.close)
                    if name.startswith(ADDRESS) and self._job_id:
                        bot.has_answered |= turn.answered_in == self._job_id
                        stack.callback(self._remember_answer, bot, turn)
            yield

    def _remember_answer(self, bot: Bot, turn: HostLock) -> None:
        """Records that the bot has answered in this job.

        If it dies later, it then loses its games on any worker of this machine, and the job does
        not fail.
        """
        if bot.has_answered:
            turn.write(self._job_id)

    def _end_idle_bots(self, playing: list[Bot]) -> None:
        """Closes the least recently used bots, so that a task with many keeps few in memory."""
        idle = [bot for bot in self._recent if bot not in playing]
        for bot in idle[:-MAX_IDLE_BOTS]:
            bot.close()
        self._recent = idle[-MAX_IDLE_BOTS:] + playing
