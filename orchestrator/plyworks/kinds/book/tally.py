"""What both planners keep of a book besides its positions: its size, and how its roots stand."""

from plyworks.kinds.book.shelf import CHUNK, Shelf, Standing, Totals
from plyworks.store.ledger import Ledger


class Tally:
    def __init__(self, shelf: Shelf) -> None:
        self.positions, self.proved = shelf.totals()
        self.standings = shelf.standings()
        self._changed_chunks: set[int] = set()

    def set_standing(self, root: int, standing: Standing) -> None:
        self.standings[root] = standing
        self._changed_chunks.add(root // CHUNK)

    def save(self, ledger: Ledger) -> None:
        ledger.save_output("totals", Totals(self.positions, self.proved))
        for index in self._changed_chunks:
            chunk = self.standings[index * CHUNK : (index + 1) * CHUNK]
            ledger.save_output(f"standing:{index}", chunk)
        self._changed_chunks.clear()
