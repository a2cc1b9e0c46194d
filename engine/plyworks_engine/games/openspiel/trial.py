"""Tries a game in a process of its own, since OpenSpiel aborts or hangs on some parameters.

That process runs this file as a script, so it imports nothing from Plyworks.
"""

import json
import resource
import subprocess
import sys
from random import Random
from typing import Any

import pyspiel

_MOST_ACTIONS = 20_000
_CPU_SECONDS = 3
_GAMES, _PLIES = 4, 300


def load(parameters: dict[str, Any]) -> Any:
    others = {key: it for key, it in parameters.items() if key != "name"}
    return pyspiel.load_game(parameters["name"], others)


def fault_of(parameters: dict[str, Any]) -> str | None:
    """Why the game cannot be played, if it cannot."""
    command = [sys.executable, "-P", __file__, json.dumps(parameters)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        return "OpenSpiel crashes or hangs with these parameters"
    fault: str | None = json.loads(done.stdout.splitlines()[-1])
    return fault


def _try(parameters: dict[str, Any]) -> str | None:
    if (inner := parameters.get("game")) and (fault := _try(inner) or _try_history(parameters)):
        return fault
    game, random = load(parameters), Random(0)
    if game.num_players() not in (2, 3):
        return f"its number of players is {game.num_players()}, and not 2 or 3"
    if game.num_distinct_actions() > _MOST_ACTIONS:
        return f"it has {game.num_distinct_actions():,} actions, and the limit is {_MOST_ACTIONS:,}"
    if game.new_initial_state().is_terminal():
        return "it is over before the first move"
    for _ in range(_GAMES):
        state = game.new_initial_state()
        for _ in range(_PLIES):
            str(state)
            if state.is_terminal():
                state.returns()
                break
            if state.is_chance_node():
                return "it has chance"
            if not (actions := state.legal_actions()):
                return "OpenSpiel leaves a player with no move before the game is over"
            state.action_to_string(action := random.choice(actions))
            state = state.child(action)
    return None


def _try_history(parameters: dict[str, Any]) -> str | None:
    """The wrapper start_at plays its actions unchecked."""
    state = load(parameters["game"]).new_initial_state()
    for action in map(int, filter(None, parameters.get("history", "").split(";"))):
        if action not in state.legal_actions():
            return f"the action {action} of its history is illegal"
        state.apply_action(action)
    return None


def _main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))
    if sys.platform == "linux":  # Other systems refuse this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 29, 1 << 29))
    try:
        fault = _try(json.loads(sys.argv[1]))
    except pyspiel.SpielError as error:
        words = [it for it in str(error).split() if not it.startswith("/")]  # Not its source file.
        fault = f"OpenSpiel refuses these parameters ({' '.join(words)[:200]})"
    print(json.dumps(fault))


if __name__ == "__main__":
    _main()
