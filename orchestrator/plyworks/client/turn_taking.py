"""Any game as an environment of PettingZoo's turn-taking (AEC) kind."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from plyworks.client.positions import Position
from plyworks_engine.api import game as referee
from plyworks_engine.api.faults import LIBRARY_FAULT
from plyworks_engine.api.match_position import round_of
from plyworks_engine.api.observations import encoding_of, legal_mask, move_of, observation
from plyworks_engine.api.repetition import played_on
from plyworks_engine.errors import InputError
from plyworks_workers.players.record import TOO_LONG
from plyworks_workers.players.referee import RepetitionCounter

_RENDER_MODES = ("ansi", "human")

# It gives a start, after the positions that led to it.
Deal = Callable[[Random], Sequence[referee.Position]]


class Environment(AECEnv):  # type: ignore[misc]
    """Get it from `plyworks.env`. The agents are `seat_1`, `seat_2` and so on.

    A seat is rewarded once, when its game ends: with 1 for a win, 0 for a draw and -1 for a loss.
    """

    agents: list[str]
    agent_selection: str

    def __init__(self, deal: Deal, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *_RENDER_MODES):
            refusal = f"unknown render mode {render_mode!r:.40}: choose ansi or human"
            raise InputError(refusal).at("render_mode")
        self.render_mode = render_mode
        self._deal, self._random = deal, Random()
        start = self._state = deal(self._random)[-1]
        encoding = encoding_of(start.game, start.seats)
        self.metadata = {
            "name": f"{start.game.name}_v{encoding.version}",
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self._seats = {f"seat_{seat}": seat for seat in range(1, start.seats + 1)}
        self.possible_agents = list(self._seats)
        dtype: Any = np.dtype(encoding.dtype).type
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(*encoding.bounds, encoding.shape, dtype),
                action_mask=spaces.Box(0, 1, (encoding.actions,), np.int8),
            )
            for agent in self._seats
        }
        self.action_spaces = {agent: spaces.Discrete(encoding.actions) for agent in self._seats}
        self.reset()

    @property
    def position(self) -> Position:
        return Position(self._state)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(int(seed))
        *earlier, self._state = self._deal(self._random)
        self._visits = RepetitionCounter(played_on(self._state, earlier))
        self._outcome = self._visits.outcome(self._state)
        self.agents = [it for it, seat in self._seats.items() if not self._state.is_out(seat)]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._state.seat - 1]
        self._skip_agent_selection: str | None = None

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self._seats:
            raise InputError(f"there is no agent {agent!r:.40}: choose {' or '.join(self._seats)}")
        state, seat = self._state, self._seats[agent]
        mask = legal_mask(state) & (seat == state.seat and self._outcome is None)
        return {"observation": observation(state, seat), "action_mask": mask.view(np.int8)}

    def step(self, action: Any) -> None:
        """An illegal action raises an `InputError`, and changes nothing."""
        if not self.agents:
            raise InputError("the game is over: call `reset` to begin another")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        before = self._state
        state = self._state = before.after(move_of(before, action))
        if round_of(before).outcome:  # A match's next round begins.
            self._visits = RepetitionCounter()
        outcome = self._outcome = self._visits.outcome(state)
        for agent in self.agents:
            seat = self._seats[agent]
            if state.is_out(seat):
                self.rewards[agent], self.terminations[agent] = -1.0, True
            elif outcome and outcome.reason in (TOO_LONG, LIBRARY_FAULT):
                self.truncations[agent] = True
            elif outcome:
                self.rewards[agent], self.terminations[agent] = float(outcome.winner == seat), True
            if outcome:
                self.infos[agent] = {"reason": outcome.reason}
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[state.seat - 1]
        if outcome:
            self.agent_selection = self.agents[0]
        else:
            self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode != "human":
            return str(self.position)
        print(self.position)
        return None

    def close(self) -> None:
        """It holds nothing that needs to be released."""
