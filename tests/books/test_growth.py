"""How a book grows: its size and shape, its values, and its planner's memory."""

from collections import Counter
from weakref import WeakSet

import pytest

from plyworks.books.contents import Contents, position_key
from plyworks.books.verification import verify
from plyworks.kinds.book import graph
from plyworks_engine.values.scores import one_ply_earlier
from plyworks_workers.books.file import Book
from tests.books.helpers import RULE_SETS, build, probe, reach, verdict_of
from tests.support.reference import cases, value_of

CHEAP = {"nodes": 100, "proof_nodes": 1}


def distances(book):
    """How many entries lie so many plies from the first root."""
    counts, level, seen = [], {position_key(book.roots()[0])}, set()
    while level:
        counts.append(len(level))
        seen |= level
        entries = [book.entry(key) for key in level]
        level = {entry.children[index] for entry in entries for index in entry.links} - seen
    return counts


def test_a_book_has_the_size_asked_for_and_says_what_each_entry_rests_on(grown):
    verdict = verdict_of(grown)
    assert (verdict["ok"], verdict["positions"]) == (True, 300)
    with Book.open(grown) as book:
        found = [book.probe(book.game.parse_position(it.position)) for it in book.entries()]
    assert {it["budget"]["nodes"] for it in found} == {500}
    assert {it["proved"] for it in found} == {"win", "loss", None}


def test_a_mirror_image_gets_the_mirrored_answer(grown):
    move = probe(grown)["best_move"]
    mirror = str.maketrans("abcdefgh", "hgfedcba")
    found, image = probe(grown, move), probe(grown, move.translate(mirror))
    assert found["in_book"]
    assert [it.translate(mirror) for it in found["pv"]] == image["pv"]
    assert found["score"] == image["score"]


def test_each_move_has_the_value_of_the_position_after_it(grown):
    linked = [it for it in probe(grown)["moves"] if it["in_book"] and not it["proved"]]
    assert len(linked) > 5
    for valued in linked:
        assert valued["score"] == one_ply_earlier(-probe(grown, valued["move"])["score"])


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize(
    "options",
    [
        {"positions": 200},
        pytest.param({"positions": 5_000}, marks=pytest.mark.extended),
        pytest.param({"positions": 1, "solve": True}, marks=pytest.mark.extended),
    ],
    ids=["small", "large", "solved"],
)
def test_proved_first_moves_agree_with_the_reference(cluster, tmp_path, rules, options):
    build(cluster, tmp_path / "book", "kamisado", rules=rules, **options)
    reference = {it["move"]: it["value"][rules] for it in cases("kamisado_first_moves")}
    proved = [it for it in probe(tmp_path / "book")["moves"] if it["proved"]]
    assert len(proved) >= (102 if "solve" in options else 10)
    for valued in proved:
        assert (valued["proved"] == "win") == (reference[valued["move"]] > 0), valued
        assert valued["plies"] is None or value_of(valued) == reference[valued["move"]], valued


def test_every_proved_entry_agrees_with_a_search_of_its_own(cluster, grown):
    with Book.open(grown) as book:
        found = [book.probe(book.game.parse_position(it.position)) for it in book.entries()]
    proved = [it for it in found if it["proved"]][:80]
    job = cluster.client.analyse(
        "kamisado", positions=[it["position"] for it in proved], solve=True
    )
    for ours, solved in zip(proved, job.result()["positions"], strict=True):
        assert ours["proved"] == solved["proved"]
        assert ours["plies"] in (None, solved["plies"])


def test_the_width_runs_from_best_first_to_every_move(rig):
    narrow, usual, full = (
        distances(rig.build("kamisado", positions=70, width=width, **CHEAP))
        for width in (0, 0.5, 1)
    )
    assert full == [1, 51, 18]  # The 102 first moves are 51 pairs of mirror images.
    assert len(narrow) > len(usual) >= len(full)
    assert narrow[1] < usual[1] <= full[1]


def test_a_rivals_better_moves_are_covered_before_its_worse(rig):
    with rig.build("kamisado", positions=12, width=0.9, **CHEAP) as book:
        root = book.entry(position_key(book.game.start()))
    covered = [root.searched[0][index] for index in root.links]
    estimates = sorted(value for value in root.searched[0] if abs(value) < 20_000)
    assert min(covered) >= estimates[len(estimates) // 2]


def test_transposed_lines_share_an_entry(rig):
    lines = ["R@a1 M@h8 N@c2 N@g5", "N@c2 M@h8 R@a1 N@g5"]
    with rig.build("specdescent", armies="RRN/MNS", games=lines, depth=1, proof_nodes=1) as book:
        assert verify(book)["ok"]
        assert distances(book) == [1, 2, 2, 1, 1]


def test_a_game_of_three_is_valued_for_whoever_moves(rig):
    case = [it for it in cases("specdescent_endings") if it["ending"] == "win"][-1]
    moves = case["moves"].split()
    options = {"armies": case["armies"], "games": [case["moves"]], "plies": len(moves)}
    with rig.build(
        "specdescent", **options, positions=len(moves) + 3, depth=1, proof_nodes=1
    ) as book:
        assert verify(book)["ok"]
        found = [book.probe(reach(book.roots()[0], moves[:ply])) for ply in range(len(moves))]
    assert [it["seat"] for it in found[:4]] == [1, 2, 3, 1]
    assert all(it["score"] == it["moves"][0]["score"] for it in found)
    assert (found[-1]["seat"], found[-1]["plies"]) == (case["winner"], 1)


def test_a_seat_that_moves_twice_keeps_its_side_of_the_value(rig):
    pushes = 0
    roots = [it["position"] for it in cases("kamisado_sumo")[:6]]
    with rig.build("kamisado", rules="official", roots=roots, positions=60, width=1) as book:
        assert verify(book)["ok"]
        for root in book.roots():
            for valued in book.probe(root)["moves"]:
                after = root.after(valued["move"])
                if after.seat == root.seat and valued["in_book"]:
                    pushes += 1
                    assert book.probe(after)["proved"] == valued["proved"]
    assert pushes


def test_a_book_stops_when_the_game_has_no_more_positions(rig):
    two_plies_from_a_draw = "S@a1/S@h8 a1/h8 1 126"
    with rig.build("specdescent", position=two_plies_from_a_draw, positions=50) as book:
        found = book.probe(book.roots()[0])
        assert (book.about.positions, found["proved"], found["score"]) == (3, "draw", 0)


def test_a_planner_that_is_rebuilt_at_every_step_and_caches_nothing_builds_a_sound_book(
    rig, monkeypatch
):
    monkeypatch.setattr("plyworks.kinds.book.graph._CACHE_BYTES", 0)
    job_id = rig.start("kamisado", random_setups=3, positions=120, **CHEAP)
    sizes = []
    while rig.mailbox.messages:
        rig.work()
        sizes.append(rig.store.read(job_id).done)
        if len(sizes) % 3 == 0:
            rig.lead()
            rig.step()
    assert sizes == sorted(sizes)
    with rig.book(job_id) as book:
        assert verify(book)["ok"]
        assert book.about.positions == rig.result(job_id)["positions"] == 120


def test_several_books_share_one_bounded_cache(rig, monkeypatch):
    monkeypatch.setattr(graph, "_CACHE_BYTES", bound := 100_000)
    monkeypatch.setattr(graph, "_graphs", WeakSet())
    jobs = [rig.start("kamisado", positions=60, **CHEAP) for _ in range(3)]
    cached = []
    while rig.mailbox.messages:
        rig.work()
        cached.append(sum(it._cached_bytes for it in graph._graphs))
    assert bound / 2 < max(cached) <= bound
    for job_id in jobs:
        with rig.book(job_id) as book:
            assert (verify(book)["ok"], book.about.positions) == (True, 60)


def test_a_crashed_batch_is_tried_one_position_at_a_time(rig):
    job_id = rig.start("kamisado", positions=150, width=1, **CHEAP)
    while len((claimed := rig.claim())[1]["orders"]) < 2:
        rig.commit(*claimed)
        rig.step()
    claimed[0].give_up("it crashed", 0)
    rig.drain()
    with rig.book(job_id) as book:
        assert book.about.positions == 150
        assert all(book.entry(order["key"]) for order in claimed[1]["orders"])


def test_an_extended_book_keeps_its_entries_and_settings(rig, grown):
    with Book.open(grown) as before, rig.build("kamisado", base=grown, positions=360) as after:
        assert (verify(after)["ok"], after.about.positions) == (True, 360)
        assert after.about.settings == before.about.settings
        old, new = Contents.read(before).entries, Contents.read(after).entries
    assert all(new[key].searched == entry.searched for key, entry in old.items())


def test_the_summary_of_many_roots_agrees_with_the_reference(rig):
    known = [it for it in cases("kamisado_positions") if it["value"]["official"]][:12]
    lines = ["Positions to study", "", *(it["position"] for it in known), known[0]["position"]]
    job_id = rig.start("kamisado", rules="official", roots="\n".join(lines), positions=1, nodes=50)
    rig.drain()
    roots = rig.result(job_id)["roots"]
    values = [it["value"]["official"] for it in known]
    assert [value_of(it) for it in roots["first"]] == values
    seats = [int(it["position"].split()[1]) for it in known]
    winners = Counter(str(s if v > 0 else 3 - s) for s, v in zip(seats, values, strict=True))
    assert roots["wins"] == winners
    assert roots["first_mover"]["wins"] == sum(value > 0 for value in values)
    assert [it["plies"] for it in roots["longest"]] == sorted(map(abs, values))[:-6:-1]


def test_a_list_of_armies_gives_a_root_for_each(rig):
    armies = ["RRN/MNS", "RN/MS/QS"]
    with rig.build("specdescent", roots=armies, positions=2, depth=1, proof_nodes=1) as book:
        assert [root.seats for root in book.roots()] == [2, 3]
