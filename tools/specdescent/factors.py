"""What the network's rows have in common, so that a rare row learns from those that are like it."""

from collections.abc import Hashable, Iterator
from itertools import product

import numpy as np
from scipy import sparse

from plyworks_engine.games.specdescent.kernel import rows

Factors = list[Hashable]


def factor_matrix() -> sparse.csr_array:
    """A 1 wherever a row has a factor. Factor 0 belongs to the ARMIES rows."""
    columns: dict[Hashable, int] = {}
    entries = [
        (row, columns.setdefault(factor, len(columns)))
        for row, factors in enumerate(_all_rows())
        for factor in (*factors, row)
    ]
    return sparse.csr_array((np.ones(len(entries), np.float32), np.transpose(entries)))


def _all_rows() -> Iterator[Factors]:
    for _ in range(rows.PIECES):
        yield ["bias"]
    for model, side in product(range(rows.MODELS), range(2)):
        for factors in _piece_rows():
            yield [(factor, side, of) for factor in factors for of in (model, "any model")]
    models = range(rows.MODELS)
    for own, rival, spacing, attacks in product(models, models, range(rows.SPACINGS), range(4)):
        yield [
            ("pair", own, rival),
            ("pair's spacing", own, rival, spacing),
            ("pair's attacks", own, rival, attacks),
            ("own spacing", own, spacing, attacks),
            ("rival spacing", rival, spacing, attacks),
        ]


def _piece_rows() -> Iterator[Factors]:
    for square in range(rows.HAND - rows.SQUARE):
        yield [("ahead", square // 4), ("across", square % 4)]
    for level in range(rows.ROOM - rows.HAND):
        yield ["in hand", *_steps("level", level)]
    for room in range(rows.MOVES - rows.ROOM):
        yield ["piece", *_steps("room", room // 2)]
    for safe, unsafe in product(range(rows.SAFE_MOVES), range(3)):
        yield [*_steps("safe", safe), *_steps("unsafe", unsafe)]
    for level, escapes, peril in product(range(4), range(3), range(4)):
        yield [*_steps("level", level), ("escapes", escapes, peril), ("peril", peril)]


def _steps(name: str, count: int) -> Factors:
    """A factor for each number up to the count, so that near counts get near weights."""
    return [(name, step) for step in range(count)]
