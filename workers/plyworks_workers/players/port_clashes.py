"""Finds PI2C bots that listen on the same port and cannot have separate network namespaces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import combinations

from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.pi2c import ports
from plyworks_workers.players.pi2c.player import Pi2cBot
from plyworks_workers.players.settings import LOOPBACK, Address, Player, is_outside


def require_no_clash(
    manager: BotManager, players: Sequence[Player], tables: Iterable[Sequence[int]]
) -> None:
    """Starts each bot once, alone, to learn its port, and refuses bots whose ports clash."""
    bots: dict[int, Pi2cBot] = {}
    for number, player in enumerate(players):
        if is_outside(player) and player.get("protocol") not in ("ugi", "uci"):
            bot = manager.admit(player)
            if isinstance(bot, Pi2cBot) and bot.lock_name:
                bots[number] = bot
    if len(bots) < 2 or not any(ports.has_fixed_port(it.player) for it in bots.values()):
        return
    addresses = {}
    for number, bot in bots.items():
        # A bot that does not start is dealt with in its first game.
        with manager.game_locks([bot]), closing(bot), suppress(Misconduct):
            addresses[number] = bot.find_address()
    for table in tables:
        seated = {bots[it]: addresses[it] for it in table if it in addresses}
        for clash in clashes({it.player["name"]: (it.player, at) for it, at in seated.items()}):
            raise PlayerError(clash[2])


def clashes(bots: Mapping[str, tuple[Player, Address]]) -> Iterator[tuple[str, str, str]]:
    """Yields two names and an explanation for each clash among bots on this machine's network."""
    for (one, (first, here)), (other, (second, there)) in combinations(bots.items(), 2):
        started = next((it for it in (first, second) if ports.has_fixed_port(it)), None)
        if started and _plain(here) == _plain(there):
            explanation = (
                f"bots {one!r} and {other!r} both listen on port {here.port}, so one would answer "
                f"for both. {started['name']!r} cannot have a network of its own, since "
                f"{ports.why_not_isolated(started)}: give them different ports"
            )
            yield one, other, explanation


def _plain(address: Address) -> Address:
    return address._replace(host=LOOPBACK) if address.is_loopback else address
