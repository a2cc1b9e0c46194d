"""Checks a book job, and builds the input that it starts from."""

import base64
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from plyworks.books.contents import Contents, FileEntries
from plyworks.inputs.matches import MatchReader, follow, rounds_in, with_match_rules
from plyworks.inputs.weights import decode_weights
from plyworks.inputs.where import Line
from plyworks.jobs.submission import with_weights
from plyworks.kinds.book.seeds import Seeds
from plyworks.kinds.book.specification import (
    DEFAULT_OUTSIDE_NODES,
    DEFAULT_POSITIONS,
    DEFAULT_WIDTH,
    BookSpecification,
    Build,
)
from plyworks.players.analysts import Analyst
from plyworks.present.words import counted
from plyworks.records.reading import holds_records, recorded_lines, recorded_openings
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import titles
from plyworks_engine.games.fingerprints import (
    Fingerprint,
    difference,
    fingerprint_of,
    fingerprint_of_players,
)
from plyworks_engine.values.findings import Limits
from plyworks_workers.books.file import Book, checksum_of

DEFAULT_PROOF_POSITIONS = 1_000_000
_PROOF_NODES = 50_000_000
_PLAIN_PROOF_NODES = 50_000  # A few seconds in Python.
_ROUNDS_TO_DOUBLE = 10  # One round adds at most this share of a book.


class OneRound(NamedTuple):
    settings: dict[str, Any]
    leaves: int  # How many positions are to be chosen.
    touched: set[int]  # The book's positions that the job names.


def one_round(spec: BookSpecification, book: Book) -> OneRound | None:
    """What a job needs of a large book, if it can do all its work at once. Otherwise None."""
    if book.is_proof or spec.proof or not (book.is_large and book.proofs_hold):
        return None
    base = Contents.with_entries(book, FileEntries(book))
    # Which program an outside engine is shows only later.
    if spec.engine or book.analyst or _why_to_value_again(base, True, _weights(spec, base)):
        return None
    seeds = Seeds(base)
    _add_named(seeds, spec, [])
    named = len(seeds.orders(with_distances=False))
    added = _size(spec, seeds, named) - base.size
    if (named and added > named) or added * _ROUNDS_TO_DOUBLE > base.size:
        return None
    return OneRound(_growth_build(spec, base, None).model_dump(), added - named, seeds.touched)


def prepare(spec: BookSpecification) -> Submission:
    if spec.base is None:
        rules = with_match_rules(spec.where(), listed=spec.roots or spec.games or ()).rules
        spec = spec.model_copy(update={"rules": rules})
    game = spec.where().open_game()
    base, same_rules, base_checksum = _read_base(spec, game)
    analyst = _analyst(spec, base)
    if analyst:
        weights, reason = None, _why_to_value_again_with(analyst, base, same_rules)
    else:
        weights = _weights(spec, base)
        reason = _why_to_value_again(base, same_rules, weights)
    build = _proof_build(spec, base) if base.type == "proof" else _growth_build(spec, base, analyst)
    notes: list[str] = []
    if base.excerpt and (reason or base.type == "proof"):
        raise InputError(
            "this job needs the whole book, and has only an excerpt. Does the cluster run another "
            "release of Plyworks or of the game?"
        ).at("base")
    if reason:
        seeds = Seeds(Contents(game, base.type, base.settings, {}, {}))
        seeds.value_again(base, same_rules)
        kept = ", and what it proved is kept" if same_rules else ""
        notes.append(f"the book {reason}, so its positions are valued again{kept}")
    else:
        seeds = Seeds(base)
    seat_counts = {
        game.parse_position(root).seats for root in base.roots.values() if weights or analyst
    }
    seat_counts |= _add_named(seeds, spec, notes)
    seeds.add_leaves(base.excerpt.leaves if base.excerpt else ())
    if not seeds.roots:
        raise InputError("there is nothing to build from: no line holds a position or a game")
    if analyst and max(seat_counts) > 2:
        raise InputError(
            "an outside engine cannot build a book for three seats, which needs a value for each "
            "seat: it gives only that of the seat to move"
        ).at("engine")
    seats = (game.parse_position(root.position).seats for root in seeds.roots.values())
    if build.position_nodes and 2 not in seats:
        if spec.position_nodes:
            message = "position_nodes needs two seats, since one search values only one seat"
            raise InputError(f"{message}: give nodes or depth").at("position_nodes")
        build = build.model_copy(update={"position_nodes": None})

    first = (
        seeds.goals()
        if base.type == "proof"
        else seeds.orders(with_distances=not spec.winners_only)
    )
    known = seeds.base.size
    size = known + len(first) if base.excerpt else _size(spec, seeds, len(first))
    settings: dict[str, Any] = {
        "variant": game.variant,
        "type": base.type,
        "build": build.model_dump(exclude=None if analyst else {"analyst"}),
        "positions": size,
        "base_positions": known,
        "roots": len(seeds.roots),
        "seeds": len(first),
        "options": spec.options(),
    }
    if base_checksum:
        settings |= {"base_checksum": base_checksum, "valued_again": bool(reason)}
    if base.excerpt:
        settings["excerpt"] = True
    words = [game.name if game.variant.rules is None else f"{game.name} ({game.variant.rules})"]
    words += ["proof" if base.type == "proof" else f"book of {counted(size, 'position')}"]
    words += [f"{len(seeds.roots):,} roots"] if len(seeds.roots) > 1 else []
    words += [f"by {build.analyst}"] if analyst else []
    total = known + len(first) if base.type == "proof" else size
    inputs = seeds.inputs(first, build.width)
    submission = Submission("book", ", ".join(words), total, settings, inputs).noting(notes)
    if analyst:
        return analyst.enter(submission, bound_to=None if reason else base.fingerprint)
    return with_weights(submission, weights, game, seat_counts)


def _weights(spec: BookSpecification, base: Contents) -> str | None:
    return spec.weights or (base.weights and base64.b64encode(base.weights).decode()) or None


def _add_named(seeds: Seeds, spec: BookSpecification, notes: list[str]) -> set[int]:
    """Adds the job's roots and games, and returns their numbers of seats."""
    game, seat_counts = seeds.base.game, set()
    for root in _roots(spec, game, notes):
        seeds.add_root(root)
        seat_counts.add(root.seats)
    for line in _games(spec, game, notes):
        seeds.add_game(line.positions[: spec.plies + 1])
        seat_counts.add(line.positions[0].seats)
    return seat_counts


def _read_base(spec: BookSpecification, game: Game) -> tuple[Contents, bool, str | None]:
    """The book to go on from, whether what it proved still holds, and its file's checksum."""
    if spec.base is None:
        return Contents(game, "proof" if spec.proof else "drop-out", {}, {}, {}), True, None
    try:
        content = base64.b64decode(spec.base, validate=True)
    except ValueError:
        raise InputError("base must be a book file in Base64").at("base") from None
    with placed("base"), Book.from_bytes(content, any_rules=True) as book:
        book.require(game)
        base, same_rules = Contents.read(book), book.proofs_hold
    if spec.proof and base.type != "proof":
        raise InputError(
            "the book is not a proof, and cannot become one: build the proof afresh"
        ).at("base")
    if same_rules and not base.excerpt:
        base.link()
    return base, same_rules, book.about.source or checksum_of([content])


def _analyst(spec: BookSpecification, base: Contents) -> Analyst | None:
    """A book names its engine, but holds no command: whoever opens it would run that."""
    if spec.engine is None:
        if (name := base.settings.get("analyst")) and spec.weights is None:
            raise InputError(
                f"the book was made by the outside engine {name!r:.70}: give that engine "
                "again, or another to value the book again"
            ).at("engine")
        return None
    if base.type == "proof":
        raise InputError("the book is a proof, which an outside engine cannot extend").at("engine")
    return Analyst.read(spec.engine, base.game)


def _why_to_value_again_with(analyst: Analyst, base: Contents, same_rules: bool) -> str | None:
    """If only the workers know the program, the job fails should it turn out to be another."""
    if not base.entries:
        return None
    maker = base.settings.get("analyst")
    if program := analyst.program():
        is_same = base.fingerprint == str(fingerprint_of_players(base.game, [program]))
    else:
        is_same = maker == analyst.player["name"]
    if not same_rules:
        return "was made with other rules or other code of the game"
    return None if is_same else "was made by another engine, or another version or options of it"


def _why_to_value_again(base: Contents, same_rules: bool, weights: str | None) -> str | None:
    """The reason, to follow "The book". A proof has no estimates, so any weights suit it."""
    if not base.entries or (base.type == "proof" and same_rules):
        return None
    if base.fingerprint is None:
        return "has no fingerprint to say which rules and weights made it"
    with placed("weights"):
        digest = None if weights is None else decode_weights(weights, base.game).digest
    then, now = Fingerprint.parse(base.fingerprint), fingerprint_of(base.game, digest)
    return None if then == now else f"was made with {difference(then, now)}"


def _proof_build(spec: BookSpecification, base: Contents) -> Build:
    for name in ("width", "position_nodes", "nodes", "depth", "games"):
        if spec.gives(name):
            raise InputError(f"a proof takes no {name}: its only budget is proof_nodes").at(name)
    nodes = spec.proof_nodes or base.settings.get("proof_nodes", _PROOF_NODES)
    return Build.check({"proof_nodes": nodes})


def _usual_proof_nodes(game: Game) -> int:
    """The figure that games inherit is for a kernel, and would take many minutes without one."""
    is_plain = game.book_proof_nodes == Game.book_proof_nodes and not game.has_kernel_for("prove")
    return _PLAIN_PROOF_NODES if is_plain else game.book_proof_nodes


def _growth_build(spec: BookSpecification, base: Contents, analyst: Analyst | None) -> Build:
    limits = Limits(nodes=DEFAULT_OUTSIDE_NODES) if analyst else base.game.book_limits
    usual: dict[str, Any] = {"width": DEFAULT_WIDTH, "proof_nodes": _usual_proof_nodes(base.game)}
    usual |= {"depth": limits.depth} if limits.depth else {"nodes": limits.nodes}
    if base.game.has_kernel_for("score") and not base.settings:
        usual["position_nodes"] = base.game.book_position_nodes
    build = usual | base.settings
    build |= {"analyst": analyst.player["name"], "mode": "score"} if analyst else {"analyst": None}
    build |= {it: getattr(spec, it) for it in ("width", "proof_nodes") if spec.gives(it)}
    if spec.nodes or spec.depth:
        build |= {"nodes": spec.nodes, "depth": spec.depth}
    if spec.prove or spec.solve:
        build |= {"mode": "solve" if spec.solve else "prove"}
    if spec.position_nodes:
        if not base.game.has_kernel_for("score"):
            message = f"position_nodes needs a compiled search, which {base.game.title} lacks"
            raise InputError(f"{message}: give nodes or depth").at("position_nodes")
        build |= {"position_nodes": spec.position_nodes, "mode": "score"}
    elif analyst or spec.nodes or spec.depth or spec.prove or spec.solve:
        build["position_nodes"] = None
    checked = Build.check(build)
    if checked.width is None or not (checked.nodes or checked.depth):
        raise InputError("the book does not say how it was built: give width, and nodes or depth")
    return checked


def _roots(spec: BookSpecification, game: Game, notes: list[str]) -> Iterator[Position]:
    names_a_place = any(spec.gives(name) for name in ("position", "armies", "moves"))
    if spec.random_setups:
        if not game.shuffles_setups:
            others = titles(lambda it: it.shuffles_setups)
            message = f"only {others} has random setups: list roots in a file instead"
            raise InputError(message).at("random_setups")
        random = Random(spec.seed)
        yield from (game.random_setup(random) for _ in range(spec.random_setups))
    if spec.roots is not None:
        start = follow(spec.where()).positions[-1] if names_a_place else None
        if holds_records(spec.roots):
            lines = recorded_openings(game, spec.roots, notes)
        else:
            lines = MatchReader(game, notes, start).read(spec.roots)
        found = False
        with placed("roots"):
            for number, line in lines:
                found = True
                with placed(line=number):
                    yield from _starts(line.positions[-1])
            if not found:
                raise InputError("there is no root in the list: no line holds a position or moves")
    elif names_a_place or not any(spec.gives(it) for it in ("random_setups", "games", "base")):
        reached = follow(spec.where()).positions[-1]
        with placed(spec.start_key):
            yield from _starts(reached)


def _starts(position: Position) -> list[Position]:
    """Between two rounds of a match, each that can follow."""
    if position.outcome is not None:
        raise InputError(f"the game is over in {position.text!r}, so it needs no book")
    if round_of(position).outcome is None:
        return [round_of(position)]
    return [round_of(position.after(choice)) for choice in position.legal_moves()]


def _games(spec: BookSpecification, game: Game, notes: list[str]) -> Iterator[Line]:
    if spec.games is None:
        return
    if holds_records(spec.games):
        lines = recorded_lines(game, spec.games)
    else:
        start = follow(spec.where()).positions[-1] if spec.position or spec.armies else None
        lines = MatchReader(game, notes, start, wants_games=True).read(spec.games)
    found = False
    with placed("games"):
        for _, line in lines:
            found = True
            yield from rounds_in(line)
        if not found:
            raise InputError("there is no game to grow the book from")


def _size(spec: BookSpecification, start: Seeds, count: int) -> int:
    """The number of positions to grow to, or the most that a proof may have."""
    known, seeds = start.base.size + start.inherited, count - start.inherited
    if start.base.type == "proof":
        if not seeds:
            raise InputError(
                "the proof is complete, so only new roots can extend it. For a wider book, build "
                "a book of openings and merge the two"
            )
        return spec.positions or known + DEFAULT_PROOF_POSITIONS
    if spec.positions is None:
        is_given_whole = seeds and (known or spec.games is not None)
        return known + (seeds if is_given_whole else max(seeds, DEFAULT_POSITIONS))
    if spec.positions <= known and not count:
        raise InputError(f"the book has {known:,} positions already: ask for more than that").at(
            "positions"
        )
    return max(spec.positions, known + seeds)
