"""What the searches are checked against: plain minimax on a referee."""

from functools import cache

from plyworks_engine.values.scores import final_score, one_ply_earlier


@cache
def minimax(position, seat, depth):
    """The seat's score, or 0 if no win or loss can be forced within the depth."""
    if (score := final_score(position, seat)) is not None or depth == 0:
        return score or 0
    scores = [minimax(position.after(move), seat, depth - 1) for move in position.legal_moves()]
    return one_ply_earlier(max(scores) if position.seat == seat else min(scores))


def perft(position, depth):
    moves = position.legal_moves()
    if depth == 1:
        return len(moves)
    return sum(perft(position.after(move), depth - 1) for move in moves)


def check_line(position, finding, seat=None):
    """The line is legal. One with a stated length has it, and ends as the finding says."""
    seat = seat or position.seat
    assert finding.pv or final_score(position, seat) is not None
    for move in finding.pv:
        assert move in position.legal_moves(), (position, finding)
        position = position.after(move)
    if finding.plies is not None:
        assert len(finding.pv) == finding.plies, finding
        assert (final_score(position, seat) > 0) == (finding.proved == "win"), finding
