"""A league's builds on a cluster that listens, for a member who may not ship code, and a guest."""

import shutil

import pytest

from plyworks import Client
from tests.cluster.test_joining import listen
from tests.guests.test_lending import await_games
from tests.leagues.ground import KAMISADO, by_name
from tests.players.company import EXAMPLES, needs_sandbox
from tests.support.guests import lending
from tests.support.servers import TOKEN, serving


@pytest.mark.extended
@needs_sandbox
def test_a_members_entrant_meets_a_kept_build_on_a_guest(own_cluster, tmp_path):
    listen(own_cluster, 1, "--no-tls")
    client = own_cluster.client
    (source := tmp_path / "bot").mkdir()
    shutil.copy(EXAMPLES / "ugi_bot.py", source)
    bench = ["sh", "-c", "echo 123 nodes 1000 nps"]
    bot = {"name": "kept", "source": source, "command": "python ugi_bot.py", "bench": bench}
    client.create_league("bots", KAMISADO | {"players": [bot], "depth": 1}).wait()
    shutil.rmtree(source)

    with (
        serving(own_cluster, token=TOKEN) as server,
        lending(client, server.url, tmp_path, "--shipped-code", "sandbox") as guest,
    ):
        guest.await_row()
        member = Client(server=server.url, token=client.add_user("ann", "member")["token"])
        league = member.league("bots")
        newcomer = {"name": "ours", "nodes": 20_000, "random_plies": 6}
        job = league.add({"players": [newcomer]}, precision=1, max_games=200_000)
        await_games(job, guest)
        job.cancel()
        line = by_name(league.show())["ours"]
        assert (line["owner"], by_name(league.show(), "forfeits")["kept"]) == ("ann", 0)
        assert job.snapshot()["result"]["benches"]["kept"]["nodes"] == 123
