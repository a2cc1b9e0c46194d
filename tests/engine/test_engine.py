"""Limits, stopping, and the compiled code's cache."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.compiler import loading
from plyworks_engine.engine import Engine, StoppedError
from plyworks_engine.errors import InputError
from plyworks_engine.games import installed, open_game
from plyworks_engine.search import layout
from plyworks_engine.values.findings import Limits
from tests.engine.games.kamisado.samples import OFFICIAL
from tests.engine.minimax import check_line

MODES = ["score", "solve", "prove"]
ENDLESS = open_game(Variant("specdescent")).start("R2RN1/M3NS3")


def run_python(code, **environment):
    command = [sys.executable, "-P", "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def stop_once_busy(engine, search):
    """The search's result, after another thread has stopped it in mid-flight."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(search)
        while not running.done() and engine._workspace.words[layout.NODES] < 20_000:
            threading.Event().wait(0.001)
        engine.stop()
        return running.result()


@pytest.mark.parametrize("mode", MODES)
def test_a_search_that_is_stopped_returns_what_it_has(mode):
    engine = Engine(table_mb=4)
    finding = stop_once_busy(engine, lambda: engine.analyse(ENDLESS, mode))
    assert (finding.finished, finding.proved) == (False, None)
    check_line(ENDLESS, finding)


def test_a_stopped_engine_stays_stopped_until_it_is_resumed():
    engine = Engine(table_mb=4)
    with pytest.raises(StoppedError):
        stop_once_busy(engine, lambda: engine.perft(OFFICIAL.start(), 30))
    assert not engine.analyse(OFFICIAL.start(), "solve").finished
    engine.resume()
    assert engine.analyse(OFFICIAL.start(), "solve").finished


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("limits", [Limits(nodes=1), Limits(seconds=0), Limits(seconds=0.02)])
def test_even_the_smallest_limit_gives_a_legal_move(mode, limits):
    finding = Engine(table_mb=1).analyse(ENDLESS, mode, limits)
    assert not finding.finished
    check_line(ENDLESS, finding)


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="at least 1 MB"):
        Engine(table_mb=0)
    with pytest.raises(InputError, match="no seat 3"):
        Engine(table_mb=1).analyse(OFFICIAL.start(), "solve", seat=3)
    with pytest.raises(InputError, match="0 or more"):
        Engine(table_mb=1).perft(OFFICIAL.start(), -1)


def test_a_second_process_runs_the_stored_code_without_compiling():
    for game in installed():
        loading.compile_kernels(game)
    code = """
from plyworks_engine.compiler import loading
from plyworks_engine.engine import Engine
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits

loading._await_compilers = None
for variant, text in {starts}:
    position = open_game(variant).parse_position(text)
    for mode in {modes}:
        print(Engine(1).analyse(position, mode, Limits(nodes=20_000)))
"""
    sumo = OFFICIAL.parse_position("o+bpkyrgn/8/8/8/8/8/8/NGRYKPB++O 1 -")
    positions = [OFFICIAL.start(), sumo, ENDLESS]
    starts = [(position.game.variant, position.text) for position in positions]
    here = [Engine(1).analyse(p, mode, Limits(nodes=20_000)) for p in positions for mode in MODES]
    assert run_python(code.format(starts=starts, modes=MODES)).splitlines() == list(map(str, here))


def test_the_referees_and_matches_do_not_load_numba():
    code = """
import sys
import plyworks_engine.compiler.loading, plyworks_engine.games.kamisado.match
from plyworks_engine.api.game import Variant
from plyworks_engine.games import installed, open_game
games = [open_game(Variant(name)) for name in installed()]
print(sorted({"numba", "numpy"} & set(sys.modules)))
"""
    assert run_python(code) == "[]\n"
