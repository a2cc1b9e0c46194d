"""Chess engines as players: what they are told, and when they are refused."""

from pathlib import Path
from random import Random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.players.errors import PlayerError, SettingError
from plyworks_workers.players.record import Value
from plyworks_workers.players.referee import GameSettings
from plyworks_workers.players.ugi.lines import read_value
from tests.players.company import KAMISADO, PYTHON, RANDOM, bot, ugi_bot
from tests.support.engines import ETHEREAL, FAIRY, STOCKFISH

STANDARD, CHESS960 = (open_game(Variant("chess", it)) for it in ("standard", "chess960"))
START = STANDARD.parse_position("startpos")
FOOLS_MATE = "f2f3 e7e5 g2g4 d8h4"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "
KNOWS_960 = "UCI_Chess960 type check default false"
VARIANTS = "UCI_Variant type combo default atomic var atomic var chess"


def engine(log, script, *declared, protocol="uci", **settings):
    command = [*PYTHON, Path(__file__).parent / "bots" / "uci.py", log, script, *declared]
    return bot(command, protocol, **settings)


def pair(log, script, *declared, **settings):
    """Only White's lines are logged."""
    black = engine(f"{log}.black", script, *declared, name="black", **settings)
    return [engine(log, script, *declared, **settings), black]


def heard(log):
    """Without `isready`, of which an engine that starts slowly gets one more."""
    return [it for it in log.read_text().splitlines() if it != "isready"]


def test_the_conversation_of_a_game(game_runner, log):
    declared = ["Hash type spin min 1 max 64", "Threads type spin", "Ponder type check"]
    declared += ["Clear Hash type button", "Save type button", "Seed type spin", KNOWS_960]
    options = {"hash": "8", "Clear Hash": "true", "Save": "false", "Ponder": "False"}
    players = pair(log, FOOLS_MATE, *declared, depth=2, nodes=9, options=options | {"Threads": "1"})
    record = game_runner.play(START, players, 1, values=True)
    assert (record.winner, record.reason, record.moves) == (2, "checkmate", FOOLS_MATE.split())
    assert record.values == [Value(0, 2, 9)] * 4
    assert heard(log) == [
        "uci",
        "setoption name Threads value 1",
        "setoption name Hash value 8",
        "setoption name Ponder value false",
        "setoption name Clear Hash",
        "ucinewgame",
        "position startpos",
        "go depth 2 nodes 9",
        "position startpos moves f2f3 e7e5",
        "go depth 2 nodes 9",
    ]


def test_clocks_are_whites_and_blacks(game_runner, log):
    white, black = pair(log, FOOLS_MATE, clock=[600, 2], clock_moves=40)
    game_runner.play(START, [white, black | {"clock": [300, 0.5]}], 1)
    first, second = (it for it in heard(log) if it.startswith("go"))
    assert first == "go wtime 600000 btime 300000 winc 2000 binc 500 movestogo 40"
    assert second.endswith("movestogo 39")


def test_the_opening_is_sent_and_counts_for_repetition(game_runner, log):
    opening = (SHUFFLE * 2).split()[:6]
    record = game_runner.play(START, pair(log, SHUFFLE * 4), 1, opening_moves=opening)
    assert (record.reason, record.moves) == ("repetition", ["f3g1", "f6g8"])
    assert f"position startpos moves {' '.join(opening)}" in heard(log)


def test_a_game_is_played_even_if_its_opening_ends_in_a_third_occurrence(game_runner, log):
    record = game_runner.play(START, pair(log, SHUFFLE * 4), 1, opening_moves=(SHUFFLE * 2).split())
    assert record.reason == "repetition" and record.moves


def test_a_tournament_counts_its_openings_for_repetition(cluster, log):
    script = engine(log, SHUFFLE * 4)["command"]
    players = [{"name": name, "command": script, "depth": 1} for name in "ab"]
    moves = "Nf3 Nf6 Ng1 Ng8 Nf3"
    job = cluster.client.tournament({"game": "chess", "moves": moves, "players": players}, pairs=1)
    job.wait()
    assert [(it["reason"], len(it["moves"])) for it in job.games()] == [("repetition", 8)] * 2


@pytest.mark.parametrize("answer", ["(none)", "0000"])
def test_an_engine_that_gives_no_move_forfeits(game_runner, log, answer):
    [forfeit] = game_runner.play(START, [engine(log, answer), RANDOM], 1).forfeits
    assert forfeit.reason == "illegal move" and f"`bestmove {answer}`" in forfeit.detail


def test_an_engine_is_told_the_variant(game_runner, log):
    start = CHESS960.parse_position("1rk4r/8/8/8/8/8/8/1RK4R w HBhb - 0 1")
    record = game_runner.play(start, pair(log, "c1h1 resign", KNOWS_960, VARIANTS), 1)
    assert record.moves == ["c1h1"]
    assert heard(log)[1:5] == [
        "setoption name UCI_Variant value chess",
        "setoption name UCI_Chess960 value true",
        "ucinewgame",
        f"position fen {start.text}",
    ]


@pytest.mark.parametrize(
    ("game", "declared", "settings", "cause"),
    [
        (CHESS960, [], {}, "declares no option UCI_Chess960"),
        (CHESS960, [KNOWS_960], {"options": {"UCI_Chess960": "false"}}, "Leave the option out"),
        (STANDARD, [KNOWS_960], {"options": {"UCI_Chess960": "true"}}, "Leave the option out"),
        (STANDARD, [VARIANTS], {"options": {"UCI_Variant": "atomic"}}, "set to 'atomic'"),
        (STANDARD, ["UCI_Variant type combo default shogi var shogi"], {}, "offers only shogi"),
        (STANDARD, ["Go type button"], {"options": {"Go": "7"}}, "true or false"),
        (STANDARD, [], {"protocol": "ugi"}, 'speaks UCI, not UGI: give it protocol = "uci"'),
        (KAMISADO, [], {"protocol": "ugi"}, "an engine for chess and not for Kamisado"),
        (KAMISADO, [], {}, "UCI is a protocol for chess"),
    ],
)
def test_an_unfit_engine_fails_the_job(game_runner, log, game, declared, settings, cause):
    players = [engine(log, "", *declared, **settings), RANDOM]
    with pytest.raises(SettingError, match=cause):
        game_runner.play(game.random_setup(Random(1)), players, 1)


def test_a_ugi_bot_that_ignores_uci_is_recognised(game_runner):
    with pytest.raises(SettingError, match='speaks UGI, not UCI: give it protocol = "ugi"'):
        game_runner.play(START, [ugi_bot("plain") | {"protocol": "uci"}, RANDOM], 1)


def test_a_program_that_exits_at_the_greeting_gets_a_hint(game_runner):
    with pytest.raises(PlayerError, match=r"status 3\. If it speaks UGI"):
        game_runner.play(START, [bot(["sh", "-c", "read line; exit 3"], "uci"), RANDOM], 1)


RULES = {"win_score": None, "win_moves": 2, "draw_score": None, "draw_moves": 2, "draw_after": 0}
RULES |= {"max_plies": 10, "proof_nodes": None, "resign_score": None, "resign_moves": 2}
TEN_PLIES = "g1f3 g8f6 e2e3 b8c6 b1c3 a8b8 a1b1 h8g8 h1g1 f6h5".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("rules", "scores", "move_number", "winner", "plies"),
    [
        ({"resign_score": 500}, (0, -500), 1, 1, 4),
        ({"resign_score": 500}, (-500, 0), 1, 2, 3),
        ({"resign_score": 500}, (900, -499), 1, None, 10),
        ({"win_score": 500}, (500, -500), 1, 1, 4),
        ({"win_score": 500}, (-500, 500), 1, 2, 5),  # A win waits for the loser's move.
        ({"win_score": 500}, (0, -500), 1, None, 10),
        ({"draw_score": 10}, (10, -10), 1, None, 6),  # The pawn's move begins the row anew.
        ({"draw_score": 10, "draw_after": 68}, (0, 0), 31, None, 8),
        ({"draw_score": 10}, (11, 0), 1, None, 10),
    ],
)
def test_adjudication_keeps_to_fastchess(
    game_runner, log, rules, scores, move_number, winner, plies
):
    script = " ".join(f"{move}:{scores[ply % 2]}" for ply, move in enumerate(TEN_PLIES))
    start = STANDARD.parse_position(f"{START.text[:-1]}{move_number}")
    record = game_runner.play(start, pair(log, script), 1, settings=GameSettings(RULES | rules))
    assert (record.winner, len(record.moves)) == (winner, plies)


def test_the_short_cut_for_info_lines_reads_what_the_long_way_does():
    random = Random(1)
    ends = ["", "", " lowerbound", " multipv 2", " mate 3", " string x", " nodes 5", " depth 4"]
    for _ in range(2000):
        depth, score, nodes = (random.randrange(-2, 10 ** random.randrange(1, 6)) for _ in range(3))
        line = (
            f"info depth {depth} seldepth 3 multipv {random.choice([1, 1, 2, 10])} score cp {score}"
            f"{random.choice(ends)} nodes {nodes} time 1 pv e2e4 e7e5{random.choice(ends)}"
        )
        assert read_value(line) == read_value(line.replace(" ", "  ", 1))


@pytest.mark.extended
@pytest.mark.parametrize("rules", ["standard", "chess960"])
def test_real_engines_play_whole_games(any_cluster, rules):
    engines = {"stockfish": STOCKFISH, "ethereal": ETHEREAL, "fairy": FAIRY}
    players = [{"name": name, "command": [it], "depth": 2} for name, it in engines.items()]
    players[0]["options"] = {"Hash": 1, "Clear Hash": True, "UCI_ShowWDL": True}
    request = {"game": "chess", "rules": rules, "pairs": 1, "players": players}
    job = any_cluster.client.tournament(request)
    assert job.result()["games"] == 6
    for game in job.games():
        assert not game.get("forfeits") and None not in game["scores"][game["opening_plies"] :]


@pytest.mark.extended
def test_check_bot_passes_stockfish_and_names_its_folder(own_cluster, tmp_path):
    """Only a file can give the wide margin that keeps a busy machine from failing the checks."""
    for rules in ("standard", "chess960"):
        (tmp_path / "t.toml").write_text(
            f'game = "chess"\nrules = "{rules}"\n[[players]]\nname = "other"\nrandom = true\n'
            f'[[players]]\nname = "it"\ncommand = ["{STOCKFISH}"]\ntime = 0.01\nmargin = 60'
        )
        [checked] = own_cluster.json("check-bot", tmp_path / "t.toml")["bots"]
        assert checked["ok"] and checked["can_play"]
        assert {"check": "promotes", "status": "passed", "detail": "", "stderr": ""} in checked[
            "checks"
        ]
    assert own_cluster.json("check-bot", "chess", "false", status=1)["protocol"] == "uci"
    if STOCKFISH == "/usr/games/stockfish":
        own_cluster.environment["PATH"] = "/usr/bin:/bin"
        said = own_cluster.run("check-bot", "chess", "stockfish", status=1).stdout
        assert "give the command as /usr/games/stockfish" in said


@pytest.mark.extended
def test_a_tune_sets_a_real_engines_option(cluster):
    player = {"name": "stockfish", "command": [STOCKFISH], "depth": 1}
    skill = {"name": "Skill Level", "start": 10, "min": 0, "max": 20}
    request = {"game": "chess", "pairs": 2, "log": True, "players": [player], "parameters": [skill]}
    job = cluster.client.tune(request | {"adjudication": {"max_plies": 10}})
    assert job.result()["games"] == 4
    assert b"setoption name Skill Level value " in b"".join(job.download("logs.jsonl"))
