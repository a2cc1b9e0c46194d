"""SpecDescent for the compiled searches. Importing this registers its hooks."""

from plyworks_engine.games.specdescent.kernel import evaluation, features, ordering, pruning, rules
from plyworks_engine.games.specdescent.kernel.encoding import encode, with_parameters, write_move
from plyworks_engine.games.specdescent.kernel.endings import REASONS
from plyworks_engine.games.specdescent.kernel.state import DescentState
from plyworks_engine.kernel import Kernel

__all__ = ["KERNEL", "evaluation", "features", "ordering", "pruning", "rules"]

KERNEL = Kernel(
    state_classes=(DescentState,),
    encode=encode,
    write_move=write_move,
    has_draws=True,
    horizon_share=1 / 3,  # Most endings are won in a few plies, and have many moves to refute.
    with_parameters=with_parameters,
    reasons=REASONS,
)
