"""Kamisado for the compiled searches."""

from plyworks_engine.kamisado.kernel import judgement, rules, tactics
from plyworks_engine.kamisado.kernel.states import PlainState, SumoState, encode, write_move
from plyworks_engine.search.kernel import Kernel

__all__ = ["KERNEL", "judgement", "rules", "tactics"]  # Importing the modules registers the hooks.

KERNEL = Kernel((PlainState, SumoState), encode, write_move, has_draws=False)
