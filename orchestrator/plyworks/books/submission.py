"""Checks a book job, and lays out what it starts from."""

import base64
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from plyworks.books.building.seeds import MAX_ROOTS, Seeds
from plyworks.books.files.contents import Contents
from plyworks.inputs.text_files import meaningful_lines
from plyworks.inputs.where import Line, listed_lines
from plyworks.jobs.specification import GameSpecification, Specification
from plyworks.records.reading import holds_records, recorded_lines
from plyworks.store.jobs import Submission
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game, Position
from plyworks_engine.games.kamisado.game import Kamisado
from plyworks_engine.questions import MAX_DEPTH
from plyworks_workers.books.file import Book

DEFAULT_POSITIONS = 1_000
DEFAULT_PROOF_POSITIONS = 1_000_000
MAX_POSITIONS = 10_000_000
DEFAULT_PLIES = 12
DEFAULT_WIDTH = 0.5
# SpecDescent's scores swing between odd and even depths, so its moves all get the same depth.
_MOVE_BUDGETS = {"specdescent": {"depth": 3}}
_USUAL_MOVE_BUDGET = {"nodes": 2_500}
_PROOF_NODES = 50_000_000
_HOPEFUL_PROOF_NODES = {"specdescent": 200_000}  # Where a book's root can seldom be proved.


class BookSpecification(GameSpecification):
    positions: int | None = Field(None, ge=1, le=MAX_POSITIONS)
    proof: bool = False
    width: float | None = Field(None, ge=0, le=1)
    nodes: int | None = Field(None, ge=1, le=10**12)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    prove: bool = False
    solve: bool = False
    winners_only: bool = False  # Roots are proved without their distances.
    proof_nodes: int | None = Field(None, ge=1, le=10**15)
    roots: list[str] | None = None  # The lines of a file.
    random_setups: int | None = Field(None, ge=1, le=MAX_ROOTS)
    seed: int = Field(1, ge=0, lt=2**63)
    games: list[str] | None = None  # The lines of a file of games: records, or a move list each.
    plies: int = Field(DEFAULT_PLIES, ge=0, le=10_000)
    base: str | None = None  # A book file to continue, in Base64.

    @model_validator(mode="after")
    def _has_no_clash(self) -> Self:
        clashes = [("nodes", "depth"), ("prove", "solve"), ("roots", "moves"), ("games", "moves")]
        clashes += [("random_setups", it) for it in ("position", "moves", "armies")]
        for pair in clashes:
            if all(self.gives(name) for name in pair):
                raise ValueError(f"{' and '.join(pair)} cannot go together: choose one")
        return self

    def gives(self, name: str) -> bool:
        value = getattr(self, name)
        return value is not None and value is not False


class _Build(Specification):
    """How a book is searched. A book file keeps this, so that it can be extended alike."""

    width: float | None = Field(None, ge=0, le=1)
    nodes: int | None = Field(None, ge=1, le=10**12)
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    proof_nodes: int = Field(ge=1, le=10**15)
    mode: Literal["score", "prove", "solve"] = "score"


SPECIFICATION = BookSpecification


def prepare(fields: Mapping[str, Any]) -> Submission:
    spec = BookSpecification.check(fields)
    game = spec.where().open_game()
    base = _read_base(spec, game)
    build = (_proof_build if base.type == "proof" else _growth_build)(spec, base)
    seeds = Seeds(base)
    for root in _roots(spec, game):
        seeds.add_root(root)
    for line in _games(spec, game):
        seeds.add_game(line.positions[: spec.plies + 1])
    if not seeds.roots:
        raise InputError("there is nothing to build from: no line holds a position or a game")

    first = (
        seeds.goals()
        if base.type == "proof"
        else seeds.orders(with_distances=not spec.winners_only)
    )
    size = _size(spec, base, len(first))
    settings = {
        "variant": game.variant,
        "type": base.type,
        "build": build.model_dump(),
        "positions": size,
        "base_positions": len(base.entries),
        "roots": len(seeds.roots),
        "seeds": len(first),
    }
    words = [game.name if game.variant.rules is None else f"{game.name} ({game.variant.rules})"]
    words += ["proof" if base.type == "proof" else f"book of {size:,} positions"]
    words += [f"{len(seeds.roots):,} roots"] if len(seeds.roots) > 1 else []
    total = len(base.entries) + len(first) if base.type == "proof" else size
    return Submission("book", ", ".join(words), total, settings, seeds.inputs(first, build.width))


def _read_base(spec: BookSpecification, game: Game) -> Contents:
    if spec.base is None:
        return Contents(game, "proof" if spec.proof else "drop-out", {}, {}, {})
    try:
        content = base64.b64decode(spec.base, validate=True)
    except ValueError:
        raise InputError("base must be a book file in Base64") from None
    with Book.from_bytes(content) as book:
        book.require(game)
        base = Contents.read(book)
    if spec.proof and base.type != "proof":
        raise InputError("the book is not a proof, and cannot become one: build the proof afresh")
    base.link()
    return base


def _proof_build(spec: BookSpecification, base: Contents) -> _Build:
    for name in ("width", "nodes", "depth", "games"):
        if spec.gives(name):
            raise InputError(f"a proof takes no {name}: its only budget is proof_nodes")
    nodes = spec.proof_nodes or base.settings.get("proof_nodes", _PROOF_NODES)
    return _Build.check({"proof_nodes": nodes})


def _growth_build(spec: BookSpecification, base: Contents) -> _Build:
    name = base.game.name
    usual = {
        "width": DEFAULT_WIDTH,
        "proof_nodes": _HOPEFUL_PROOF_NODES.get(name, _PROOF_NODES),
        **_MOVE_BUDGETS.get(name, _USUAL_MOVE_BUDGET),
    }
    build = usual | base.settings
    build |= {it: getattr(spec, it) for it in ("width", "proof_nodes") if spec.gives(it)}
    if spec.nodes or spec.depth:
        build |= {"nodes": spec.nodes, "depth": spec.depth}
    if spec.prove or spec.solve:
        build |= {"mode": "solve" if spec.solve else "prove"}
    checked = _Build.check(build)
    if checked.width is None or not (checked.nodes or checked.depth):
        raise InputError("the book does not say how it was built: give width, and nodes or depth")
    return checked


def _roots(spec: BookSpecification, game: Game) -> Iterator[Position]:
    names_a_place = any(spec.gives(name) for name in ("position", "armies", "moves"))
    if spec.random_setups:
        if not isinstance(game, Kamisado):
            raise InputError("only Kamisado has random setups: list armies in a file instead")
        random = Random(spec.seed)
        yield from (game.random_setup(random) for _ in range(spec.random_setups))
    if spec.roots is not None:
        start = spec.where().reached() if names_a_place else None
        found = False
        for number, line in listed_lines(game, meaningful_lines(spec.roots), start):
            found = True
            yield _unfinished(line.positions[-1], f"line {number}: ")
        if not found:
            raise InputError("there is no root in the list: every line is blank or a comment")
    elif names_a_place or not any(spec.gives(it) for it in ("random_setups", "games", "base")):
        yield _unfinished(spec.where().reached())


def _unfinished(position: Position, place: str = "") -> Position:
    if position.outcome is not None:
        raise InputError(f"{place}the game is over in {position.text!r}, so it needs no book")
    return position


def _games(spec: BookSpecification, game: Game) -> Iterator[Line]:
    if spec.games is None:
        return
    if holds_records(spec.games):
        lines = recorded_lines(game, spec.games)
    else:
        start = spec.where().reached() if spec.position or spec.armies else None
        lines = listed_lines(game, meaningful_lines(spec.games), start)
    found = False
    try:
        for _, line in lines:
            found = True
            yield line
    except InputError as error:
        raise type(error)(f"the games, {error}") from None
    if not found:
        raise InputError("there is no game to grow the book from")


def _size(spec: BookSpecification, base: Contents, seeds: int) -> int:
    """The number of positions to grow to, or the most that a proof may have."""
    known = len(base.entries)
    if base.type == "proof":
        if not seeds:
            raise InputError(
                "the proof is complete, so only new roots can extend it. For a wider book, build "
                "one without --proof and merge the two"
            )
        return spec.positions or known + DEFAULT_PROOF_POSITIONS
    if spec.positions is None:
        is_given_whole = seeds and (known or spec.games is not None)
        return known + (seeds if is_given_whole else max(seeds, DEFAULT_POSITIONS))
    if spec.positions <= known and not seeds:
        raise InputError(f"the book has {known:,} positions already: ask for more than that")
    return max(spec.positions, known + seeds)
