"""The 400-point logistic scale."""

import math

ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964  # Standard errors on each side of a 95% interval.


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_of(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))
