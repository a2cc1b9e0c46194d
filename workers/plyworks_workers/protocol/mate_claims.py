"""An outside engine's claim of mate is kept as a score above its estimates and below any proof."""

_MATE = 27_000  # A claim of a mate in n plies is this less n.
_LONGEST = 999
LARGEST_ESTIMATE = _MATE - _LONGEST - 1


def claim_score(moves: int) -> int:
    """For `score mate N`, which counts the seat's own moves and is not positive if it is mated."""
    plies = min(2 * moves - 1 if moves > 0 else -2 * moves, _LONGEST)
    return _MATE - plies if moves > 0 else plies - _MATE


def claimed_moves(score: int | None) -> int | None:
    """The N of `score mate N`, or None if the score is no claim."""
    if score is None or not LARGEST_ESTIMATE < abs(score) <= _MATE:
        return None
    plies = _MATE - abs(score)
    return plies // 2 + 1 if score > 0 else -max((plies + 1) // 2, 1)


def one_ply_longer(score: int) -> int:
    """A position's score as the position before it sees it."""
    if not LARGEST_ESTIMATE + 1 < abs(score) <= _MATE:
        return score
    return score - 1 if score > 0 else score + 1
