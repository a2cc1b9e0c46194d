"""What the server says of its games."""

from tests.support.plugins import MAZE, install
from tests.support.servers import TOKEN, serving


def test_the_server_lists_its_games_and_serves_only_their_art(cluster, tmp_path):
    variables = install(tmp_path, MAZE | {"absent": "nothing:Here"})
    with serving(cluster, token=TOKEN, **variables) as server:
        listed = server.http.get("/api/games").json()
        names = [it["name"] for it in listed["games"]]
        assert names == ["kamisado", "specdescent", "maze", "chess", "openspiel"]
        assert (listed["games"][2]["version"], listed["games"][2]["seat_counts"]) == ("1.0", [2, 3])
        assert "No module named 'nothing'" in listed["broken"]["absent"]

        del server.http.headers["Authorization"]
        assert server.http.get("/api/games").status_code == 401
        art = [it["art"] for it in server.http.get("/static/games/index.json").json()]
        assert art == [["art.js", "art.css"]] * 2 + [[], ["art.js"], []]
        script = server.http.get("/static/games/kamisado/art.js")
        assert script.headers["content-type"].startswith("text/javascript")
        for path in ("kamisado/game.py", "maze/art.js", "absent/art.js"):
            assert server.http.get(f"/static/games/{path}").status_code == 404
