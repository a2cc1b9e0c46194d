"""A value never gives way to a weaker one."""

import pytest

from plyworks.books.contents import merge
from plyworks.books.verification import verify
from plyworks_workers.books.file import Book

SPECDESCENT = {"game": "specdescent", "armies": "RRS/MNS", "moves": "R@a1 M@e5 R@h2 N@c6"}
KAMISADO = {"game": "kamisado", "rules": "official"}


def estimates(book):
    found = book.probe(book.roots()[0])
    return found["depth"], {it["move"]: it["score"] for it in found["moves"] if not it["proved"]}


@pytest.mark.parametrize(
    ("where", "deep", "shallow"),
    [
        (SPECDESCENT, {"depth": 4}, {"depth": 1}),
        (KAMISADO, {"nodes": 5000}, {"nodes": 10}),
        (KAMISADO, {"nodes": 5000}, {"depth": 1}),
    ],
)
def test_a_shallow_book_leaves_a_deep_ones_values(rig, tmp_path, where, deep, shallow):
    common = where | {"width": 1, "proof_nodes": 1000}
    root = rig.build(**common, **deep, positions=1)
    wide = rig.build(**common, **shallow, positions=30)
    (tmp_path / "root").write_bytes(merge([root]).to_bytes())
    extended = rig.build(where["game"], base=tmp_path / "root", positions=30, **shallow)
    merged = [Book.from_bytes(merge(it).to_bytes()) for it in ([root, wide], [wide, root])]
    for book in (*merged, extended):
        assert (verify(book)["ok"], book.about.positions) == (True, 30)
        assert estimates(book) == estimates(root) != estimates(wide)


def test_a_search_that_reaches_as_far_is_backed_up(rig):
    common = KAMISADO | {"width": 1, "proof_nodes": 1000}
    root = rig.build(**common, depth=3, positions=1)
    merged = Book.from_bytes(merge([root, rig.build(**common, depth=4, positions=30)]).to_bytes())
    assert verify(merged)["ok"] and estimates(merged)[1] != estimates(root)[1]
