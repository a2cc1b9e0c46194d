"""Kamisado for the compiled searches. Importing this registers its hooks."""

from plyworks_engine.games.kamisado.kernel import evaluation, features, rules, tactics, whole_games
from plyworks_engine.games.kamisado.kernel.states import PlainState, SumoState, encode, write_move
from plyworks_engine.kernel import Kernel

__all__ = ["KERNEL", "evaluation", "features", "rules", "tactics"]

KERNEL = Kernel(
    (PlainState, SumoState),
    encode,
    write_move,
    has_draws=False,
    overshoot=1,  # A defender's last ply can only lose by deadlock, which is quick to rule out.
    horizon_share=0,  # Wins are short, and a node of the exact search may settle ten plies.
    reasons=whole_games.REASONS,
    draws_openings=True,
)
