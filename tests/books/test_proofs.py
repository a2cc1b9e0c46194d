"""Proof books: they verify, they win, and no damaged one passes."""

import subprocess
import sys
from random import Random

import pytest

from plyworks.books.contents import Contents, position_key
from plyworks.books.verification import verify
from plyworks_engine.compiler.loading import compile_kernels
from plyworks_workers.books.entry import GAME_OVER
from plyworks_workers.books.file import Book
from tests.books.helpers import LOST_FOR_SEAT_2, RULE_SETS, edited, probe, reach, read, verdict_of
from tests.support.reference import cases


@pytest.fixture(scope="module")
def engine():
    compile_kernels("kamisado")
    from plyworks_engine.engine import Engine

    return Engine()


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_start_has_a_small_proof_that_wins_as_fast_as_can_be(proofs, rules):
    verdict, found = verdict_of(proofs[rules]), probe(proofs[rules])
    assert (verdict["ok"], verdict["wins"]) == (True, {"1": 1})
    assert verdict["positions"] <= 1_600
    values = {it["move"]: it["value"][rules] for it in cases("kamisado_first_moves")}
    fastest = min(value for value in values.values() if value > 0)
    assert found["plies"] == len(found["pv"]) == values[found["best_move"]] == fastest


def test_verifying_never_loads_the_search(proofs):
    code = (
        "import sys, plyworks.cli.main as cli\n"
        "try: cli.main()\n"
        "finally: print('numba' in sys.modules, 'plyworks_engine.engine' in sys.modules)"
    )
    command = [sys.executable, "-c", code, "book", "verify", proofs["ladder"]]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "seat 1 wins" in done.stdout
    assert done.stdout.endswith("False False\n")


@pytest.mark.parametrize("plies", [0, 1, 2, 9, 16])
def test_a_proof_without_a_needed_entry_fails_at_the_line_to_it(proofs, tmp_path, plies):
    path = proofs["official"]
    with Book.open(path) as book:
        start = book.game.start()
    gap = position_key(reach(start, probe(path)["pv"][:plies]))
    verdict = verdict_of(edited(path, tmp_path, "DELETE FROM positions WHERE key = ?", gap))
    assert (verdict["ok"], verdict["problem"]) == (False, "the position has no entry")
    assert position_key(reach(start, verdict["line"])) == gap


def test_a_move_changed_to_a_losing_one_fails_with_status_1(cluster, proofs, tmp_path):
    losing = next(it["move"] for it in cases("kamisado_first_moves") if it["value"]["ladder"] < 0)
    sql = "UPDATE positions SET moves = ?, best_move = ? WHERE position LIKE '% 1 -'"
    damaged = edited(proofs["ladder"], tmp_path, sql, losing, losing)
    verdict = cluster.json("book", "verify", damaged, status=1)
    assert (verdict["ok"], verdict["line"]) == (False, [losing])


def test_a_forged_proof_fails_although_its_values_agree(proofs):
    """Its last move is said to end the game, and does not."""
    forged = read(proofs["ladder"])
    for entry in forged.entries.values():
        position = forged.game.parse_position(entry.position)
        idle = [move for move in position.legal_moves() if not position.after(move).outcome]
        if entry.partial and entry.children[0] == GAME_OVER and idle:
            entry.move_text = idle[0]
            break
    forged.link()
    verdict = verify(Book.from_bytes(forged.to_bytes()))
    assert not verdict["ok"]
    assert reach(forged.game.start(), verdict["line"]).outcome is None


def test_a_proof_that_hides_one_of_the_rivals_replies_fails(proofs):
    forged = read(proofs["ladder"])
    start = forged.game.start()
    entry = forged.entries[position_key(reach(start, probe(proofs["ladder"])["pv"][:1]))]
    entry.move_text = " ".join(entry.moves[1:])
    for row in (entry.children, *entry.searched):
        del row[0]
    forged.link()
    verdict = verify(Book.from_bytes(forged.to_bytes()))
    assert (verdict["ok"], len(verdict["line"])) == (False, 2)


def test_a_proof_relabelled_with_the_other_rules_fails(rig, tmp_path):
    position = next(
        it
        for it in cases("kamisado_positions")
        if it["value"]["ladder"] * it["value"]["official"] < 0
    )
    with rig.build("kamisado", rules="official", moves=position["moves"], proof=True) as book:
        (tmp_path / "proof").write_bytes(Contents.read(book).to_bytes())
    assert verdict_of(tmp_path / "proof")["ok"]
    sql = "UPDATE book SET value = '\"ladder\"' WHERE name = 'rules'"
    relabelled = edited(tmp_path / "proof", tmp_path, sql).rename(tmp_path / "relabelled")
    # Without its fingerprint, only the referee can tell.
    sql = "UPDATE book SET value = 'null' WHERE name = 'fingerprint'"
    assert not verdict_of(edited(relabelled, tmp_path, sql))["ok"]


@pytest.mark.parametrize("games", [50, pytest.param(1_000, marks=pytest.mark.extended)])
@pytest.mark.parametrize("rival", ["random", "perfect"])
@pytest.mark.parametrize("rules", RULE_SETS)
def test_seat_1_wins_every_game_from_the_book_alone(proofs, engine, rules, rival, games):
    random = Random(1)
    longest = {}

    def longest_defences(position):
        if position not in longest:
            moves = position.legal_moves()
            scores = [engine.analyse(position.after(it), "solve", seat=2).score for it in moves]
            longest[position] = [
                m for m, it in zip(moves, scores, strict=True) if it == max(scores)
            ]
        return longest[position]

    with Book.open(proofs[rules]) as book:
        for _ in range(games):
            position = book.game.start()
            while position.outcome is None:
                if position.seat == 1:
                    move = book.best_move(position)
                else:
                    moves = (
                        position.legal_moves() if rival == "random" else longest_defences(position)
                    )
                    move = random.choice(moves)
                position = reach(position, [move])
            assert position.outcome.winner == 1


def test_where_the_mover_loses_the_proof_is_the_rivals(rig):
    with rig.build("kamisado", moves=LOST_FOR_SEAT_2, proof=True) as book:
        found = book.probe(book.roots()[0])
        assert (found["seat"], found["proved"]) == (2, "loss")
        assert len(found["moves"]) == len(book.roots()[0].legal_moves())
        assert verify(book)["wins"] == {"1": 1}


def test_a_specdescent_win_is_proved_with_a_fastest_move(rig):
    case = cases("specdescent_wins")[-1]
    with rig.build("specdescent", armies=case["armies"], moves=case["moves"], proof=True) as book:
        found = book.probe(book.roots()[0])
        assert found["plies"] == case["value"]
        assert found["best_move"] in case["best_moves"]
        assert verify(book)["ok"]


def _ending(rig, ending, plies_before, **options):
    case = [it for it in cases("specdescent_endings") if it["ending"] == ending][-1]
    moves = case["moves"].split()[:-plies_before]
    job_id = rig.start("specdescent", armies=case["armies"], moves=moves, proof=True, **options)
    rig.drain()
    return rig.store.read(job_id), case


def test_a_proof_among_three_seats_names_its_winner(rig):
    job, case = _ending(rig, "win", 1)
    assert verify(rig.book(job.id))["wins"] == {str(case["winner"]): 1}


def test_a_draw_has_no_proof_and_says_so(rig):
    job, _ = _ending(rig, "no-capture limit", 1)
    assert (job.state, job.error[-19:]) == ("failed", "best play is a draw")


def test_a_proof_out_of_reach_or_too_large_says_what_to_raise(rig):
    far = rig.start("specdescent", armies="RRN/MNS", proof=True, proof_nodes=2_000)
    large = rig.start("kamisado", moves=LOST_FOR_SEAT_2, proof=True, positions=10)
    rig.drain()
    assert "no proof is within reach: 2,000 nodes" in rig.store.read(far).error
    assert not rig.store.read(far).is_resumable
    assert "more than 10 positions" in rig.store.read(large).error


def test_an_unfinished_proof_fails_and_can_be_finished(rig, tmp_path, monkeypatch):
    monkeypatch.setattr("plyworks_workers.tasks.book_proof.SLICE_SECONDS", 0)
    job_id = rig.start("kamisado", moves=LOST_FOR_SEAT_2, proof=True)
    for _ in range(6):
        rig.work()
        rig.lead()
    rig.store.control(job_id, "cancel")
    with rig.book(job_id) as book:
        assert "unfinished" in verify(book)["problem"]
        (tmp_path / "part").write_bytes(Contents.read(book).to_bytes())
    monkeypatch.undo()
    assert verify(rig.build("kamisado", base=tmp_path / "part"))["wins"] == {"1": 1}
