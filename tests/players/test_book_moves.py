"""A player takes a book's move only if that is better founded than its own."""

from array import array

import pytest

from plyworks.books.contents import Contents
from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.games.fingerprints import fingerprint_of
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_engine.weights.tuning import AS_SHIPPED
from plyworks_workers.books.entry import Budget, Entry, Survey, key_of
from plyworks_workers.books.file import Book
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.built_in import EnginePlayer
from plyworks_workers.players.own_engine import Style

GAME = open_game(Variant("kamisado"))
START = GAME.start()
POOR_MOVE = "a1a2"  # No search chooses it.
TODAYS = str(fingerprint_of(GAME))
OTHER_WEIGHTS = str(fingerprint_of(GAME, "other"))


def book_with(
    depth, nodes=None, value=50, rest=-50, surveyed=False, fingerprint=TODAYS, analyst=None
):
    canonical = START.canonical()
    position, moves = canonical.position, canonical.position.legal_moves()
    best = moves.index(canonical.to_canonical(POOR_MOVE))
    rows = [array("h", [value if it == best else rest for it in range(len(moves))])]
    children, budget = array("q", [1] * len(moves)), Budget(nodes, None if nodes else depth, 1)
    survey = Survey([best], bytes(len(moves))) if surveyed else None
    fields = children, rows, rows, [], [None], depth, 0, False, budget, 0, survey
    entries = {key_of(position.text): Entry(position.text, 1, " ".join(moves), *fields)}
    settings, roots = {"analyst": analyst} if analyst else {}, dict.fromkeys(entries, START.text)
    contents = Contents(GAME, "drop-out", settings, roots, entries, fingerprint)
    return Book.from_bytes(contents.to_bytes())


def in_a_tournament(engine, book, limits):
    given = {"depth": limits.depth, "nodes": limits.nodes, "time": limits.seconds}
    settings = {"name": "p", "kind": "engine"} | {key: it for key, it in given.items() if it}
    player = EnginePlayer(settings, engine, book, AS_SHIPPED)
    ongoing = GameInProgress(START, [settings, settings], None, ())
    player.begin(ongoing, 1, 1)
    return player.choose(ongoing), player.nodes


def as_a_bot(engine, book, limits):
    move, finding = Style(book=book).choose(engine, START, limits)
    return move, finding.nodes


@pytest.fixture(scope="module")
def engine():
    return Engine(16)


@pytest.mark.parametrize("choose", [in_a_tournament, as_a_bot])
@pytest.mark.parametrize(
    ("grounds", "limits", "expected"),
    [
        ({"depth": 3}, Limits(depth=3), "book"),
        ({"depth": 3}, Limits(depth=4), "own"),
        ({"depth": 3}, Limits(nodes=20_000), "own"),
        ({"depth": 12}, Limits(nodes=20_000), "book after a search"),
        ({"depth": 3}, Limits(depth=2, nodes=10**6), "book"),
        ({"depth": 3}, Limits(depth=5, seconds=600), "own"),
        ({"depth": 3, "nodes": 20_000}, Limits(nodes=20_000), "book"),
        ({"depth": 3, "nodes": 20_000, "surveyed": True}, Limits(nodes=10_000), "book"),
        ({"depth": 3, "nodes": 20_000, "surveyed": True}, Limits(nodes=20_000), "own"),
        ({"depth": 100}, Limits(seconds=0.001), "book after a search"),
        ({"depth": 1, "value": PROVED}, Limits(nodes=20_000), "book"),
        ({"depth": 1, "value": 16 - WIN, "rest": 2 - WIN}, Limits(nodes=20_000), "book"),
        ({"depth": 9, "value": -PROVED, "rest": 2 - WIN}, Limits(depth=2), "own"),
        ({"depth": 9, "value": -PROVED, "surveyed": True}, Limits(depth=2), "own"),
        ({"depth": 9, "fingerprint": OTHER_WEIGHTS}, Limits(depth=2), "own"),
        ({"depth": 9, "fingerprint": None}, Limits(depth=2), "own"),
        ({"depth": 1, "value": PROVED, "fingerprint": None}, Limits(depth=2), "book"),
        ({"depth": 9, "fingerprint": OTHER_WEIGHTS, "analyst": "x"}, Limits(depth=2), "book"),
        ({"depth": 2, "nodes": 10**6, "analyst": "x"}, Limits(nodes=20_000), "own"),
    ],
)
def test_the_better_founded_move_is_played(engine, choose, grounds, limits, expected):
    with book_with(**grounds) as book:
        move, nodes = choose(engine, book, limits)
    if expected == "own":
        assert (move, nodes) == choose(engine, None, limits)
        assert move != POOR_MOVE
    else:
        assert (move, nodes > 0) == (POOR_MOVE, expected != "book")
