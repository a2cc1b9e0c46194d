"""Reads game records back, from JSON Lines, the PGN-style record or chess's standard PGN."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from plyworks.inputs.matches import begun, is_match_text, read_position
from plyworks.inputs.text_files import lines_of, plain_text
from plyworks.inputs.where import Line
from plyworks.records.documents import FORMAT
from plyworks.records.pgn_games import PgnGame, Player, count_games, in_game, split_games
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Game
from plyworks_engine.api.match_position import round_of
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import open_game
from plyworks_workers.players.record import FORFEIT_REASONS

_FORFEIT = re.compile(r"seat (\d) after (\d{1,6}) plies:? *(.*)")
_NUMBER = re.compile(r"([0-9]{1,12})(?:\.0)?")

_QUOTE = '["“”]'
_TAG = re.compile(rf"\[\s*(\w+)\s+{_QUOTE}((?:[^\\]|\\.)*?){_QUOTE}\s*\]")
_RESULT = re.compile(r"(?<!\S)(?:\*|(?:[01½]|1/[23])(?:[-–](?:[01½]|1/[23])){1,2})(?!\S)")
_JSON_OPENING = re.compile(r'^[ \t]*(?:\[ ?)?\{ *(?:"|$)', re.MULTILINE)
_JSON_GAP = re.compile(r"(?:[\s,\[\]]+|#.*)*+")
# The values of the tag Variant, in lower case and without spaces or hyphens.
_STANDARD = ("", "standard", "chess", "normal", "classical", "fromposition")
_CHESS960 = ("chess960", "fischerandom", "fischerrandom", "frc", "dfrc")
_LONG_OPENING = 60  # Plies. A longer one is more likely a whole game.


class About(NamedTuple):
    """What a record says beyond its moves. It is only shown, so odd values are dropped."""

    number: int | None  # Its index in its job.
    players: list[str]
    opening_plies: int
    winner: int | None
    reason: str
    forfeits: list[dict[str, Any]]
    faults: list[dict[str, Any]]
    roster: str | None  # Its text.


def _about_document(document: dict[str, Any]) -> About:
    players, roster = document.get("players"), document.get("roster_text")
    return About(
        _number(document.get("index")),
        [str(it) for it in players] if isinstance(players, list) else [],
        _number(document.get("opening_plies")) or 0,
        _number(document.get("winner")),
        str(document.get("reason") or ""),
        _faults(document.get("forfeits")),
        _faults(document.get("faults")),
        roster if isinstance(roster, str) else None,
    )


def _about_tags(tags: Sequence[tuple[str, str]]) -> About:
    named = dict(tags)
    points = re.split("[-–]", named.get("result", ""))
    forfeits = (_FORFEIT.match(value) for name, value in tags if name == "forfeit")
    return _about_document(
        {
            "index": named.get("index"),
            "players": [named[f"player{seat}"] for seat in (1, 2, 3) if f"player{seat}" in named],
            "opening_plies": named.get("openingplies"),
            "winner": points.index("1") + 1 if "1" in points else None,
            "reason": named.get("reason"),
            "forfeits": [{"seat": it[1], "ply": it[2], "reason": it[3]} for it in forfeits if it],
        }
    )


def _faults(given: object) -> list[dict[str, Any]]:
    return [
        {key: _number(it.get(key)) or 0 for key in ("ply", "seat")}
        | {key: str(it.get(key) or "") for key in ("reason", "detail", "stderr")}
        for it in (given if isinstance(given, list) else ())
        if isinstance(it, dict)
    ]


def _number(given: object) -> int | None:
    found = _NUMBER.fullmatch(str(given).strip())
    return int(found[1]) if found else None


class Record(NamedTuple):
    line: int  # Where it begins in its file.
    game: str | None
    rules: str | None
    roster_hash: str | None
    start: str | None
    moves: str
    forfeits: list[tuple[int, int]]  # After how many plies, and which seat.
    about: About
    match: str | None  # Its length.
    standard: PgnGame | None = None  # Only if it was read from standard PGN.


def holds_records(text: str | Sequence[str]) -> bool:
    """Whether these are records, and not a position or a move list on each line."""
    top = islice(lines_of(text) if isinstance(text, str) else text, 50)
    return any(_TAG.match(_bare(it)) or _JSON_OPENING.match(it.rstrip()) for it in top)


def read_records(text: str | Sequence[str], is_chess: bool = False) -> Iterator[Record]:
    tags = _first_tags(text)
    if is_chess and _is_standard(tags):
        return map(_from_standard, split_games(_whole(text)))
    lines = [line.strip() for line in (text.split("\n") if isinstance(text, str) else text)]
    return _from_json("\n".join(lines)) if tags is None else _from_pgn(lines)


def count_records(game: Game, text: str | Sequence[str]) -> int:
    if ChessFiles.of(game).has_chess_files() and _is_standard(_first_tags(text)):
        return count_games(_whole(text))
    return sum(1 for _ in read_records(text))


def is_chess_pgn(text: str | Sequence[str]) -> bool:
    """For a reader that has not been told the game."""
    tags = _first_tags(text)
    return _is_standard(tags) and "white" in (tags or ())


def _is_standard(tags: dict[str, str] | None) -> bool:
    return tags is not None and not ("game" in tags and "start" in tags)


def _whole(text: str | Sequence[str]) -> str:
    return plain_text(text if isinstance(text, str) else "\n".join(text))


def _first_tags(text: str | Sequence[str]) -> dict[str, str] | None:
    """None if the records are JSON."""
    tags: dict[str, str] = {}
    for line in map(_bare, lines_of(text) if isinstance(text, str) else text):
        if not tags and _JSON_OPENING.match(line):
            return None
        if line.startswith("["):
            tags |= {name.lower(): it.strip() for name, it in _TAG.findall(line[:10_000])}
        elif tags and line and not line.startswith(("#", "%")):
            break
    return tags


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").strip()


def recorded_rules(lines: Sequence[str]) -> str | None:
    """The rule set of the first record, for a user who has not named one."""
    if (tags := _first_tags(lines)) is None:
        return next((record.rules for record in read_records(lines)), None)
    return "chess960" if _variant(tags) in _CHESS960 else tags.get("rules")


def _variant(tags: dict[str, str]) -> str:
    return tags.get("variant", "").lower().replace(" ", "").replace("-", "")


def recorded_games(
    game: Game, lines: Sequence[str], as_matches: bool = False
) -> Iterator[tuple[Record, list[Line]]]:
    """Each record with its stretches of unbroken play.

    A game of three has another after a forfeit. A match has one for each round, unless it is to
    be followed as a match.
    """
    player = Player(game)
    for record in read_records(lines, ChessFiles.of(game).has_chess_files()):
        if record.standard:
            line = play_standard(record, game, player)
            yield _with_standard_forfeit(record, len(line.moves)), [line]
            continue
        try:
            require_same_game(record, game)
            yield record, list(_stretches(record, game, as_matches))
        except InputError as error:
            raise error.at(line=record.line) from None


def recorded_lines(game: Game, lines: Sequence[str]) -> Iterator[tuple[int, Line]]:
    """Each stretch, with the line at which its record begins."""
    for record, stretches in recorded_games(game, lines):
        yield from ((record.line, it) for it in stretches)


def recorded_openings(
    game: Game, lines: Sequence[str], notes: list[str], plies: int | None = None
) -> Iterator[tuple[int, Line]]:
    """Each with the line at which its record begins.

    An unfinished game is an opening as it stands. A finished one gives the opening that it was
    played from, and since the games of a pair share theirs, each of those comes only once.
    Other programs' PGN does not say where the opening ends, so it gives its first `plies`, or all.
    A line may have only its first and its last position.
    """
    finished, longest, seen, player = 0, 0, set(), Player(game, ends_only=True)
    for record in read_records(lines, ChessFiles.of(game).has_chess_files()):
        about = record.about
        if record.standard and "openingplies" not in record.standard.tags:
            line = play_standard(record, game, player, plies)
            longest = max(longest, len(line.moves))
            yield record.line, line
            continue
        with placed(line=record.line):
            require_same_game(record, game)
            if not (about.reason or about.winner):
                *_, line = _stretches(record, game, as_matches=False)
                if line.positions[-1].outcome is None:
                    yield record.line, _as_a_round(line)
                    continue
            finished += 1
            start = read_position(game, record.start) if record.start else game.start()
            played = list(islice(replay_moves(start, record.moves), about.opening_plies))
            line = Line([it for it, _ in played if it], [start, *(it for _, it in played)])
        if (key := (start.text, *line.moves)) not in seen:
            seen.add(key)
            yield record.line, _as_a_round(line)
    if finished:
        notes.append(
            f"finished games give only the openings that they were played from: {len(seen):,} "
            f"different in {finished:,}"
        )
    if plies is None and longest > _LONG_OPENING:
        notes.append(f"each game gives all its moves as the opening, and one has {longest} plies")


def play_standard(record: Record, game: Game, player: Player, plies: int | None = None) -> Line:
    assert record.standard
    try:
        require_same_game(record, game)
        return player.play(record.start, record.moves, record.standard.moves_line, plies)
    except InputError as error:
        raise in_game(error, record.standard.number).at(line=error.line or record.line) from None


def _with_standard_forfeit(record: Record, plies: int) -> Record:
    """Standard PGN tells of one only by why the game ended."""
    about = record.about
    reason = about.reason.lower().removesuffix(" forfeit")
    if not (about.winner and reason in FORFEIT_REASONS):
        return record
    forfeits = _faults([{"ply": plies, "seat": 3 - about.winner, "reason": reason}])
    return record._replace(about=about._replace(forfeits=forfeits))


def _as_a_round(line: Line) -> Line:
    return Line(line.moves, [round_of(it) for it in line.positions])


def require_same_game(record: Record, game: Game) -> None:
    if record.game and record.game.lower() != game.name:
        raise InputError(f"this is a game of {record.game!r:.40}, and not of {game.name}")
    if record.rules and not _are_its_rules(record.rules, game):
        raise InputError(
            f"this game was played under the rules {record.rules!r:.40}, and not "
            f"{game.variant.rules!r}: give --rules to match, with one rule set in a file",
            code="other_rules",
            played=record.rules[:40],
            chosen=game.variant.rules,
        )
    if record.roster_hash and f"{game.name}/{record.roster_hash}" != game.identity:
        raise InputError("this game was played with another roster: give that roster")


def _are_its_rules(rules: str, game: Game) -> bool:
    """One rule set may have several spellings."""
    try:
        return rules == game.variant.rules or (
            open_game(game.variant._replace(rules=rules)).identity == game.identity
        )
    except InputError:
        return False


def _stretches(record: Record, game: Game, as_matches: bool) -> Iterator[Line]:
    start = read_position(game, record.start) if record.start else game.start()
    if as_matches and record.match and not is_match_text(start.text):
        start = begun(start, record.match)
    plies = len(game.split_moves(record.moves))
    forfeits = [it for it in record.forfeits if it[0] < plies]  # A last one only ends the game.
    line = Line([], [start])
    for move, position in replay_moves(start, record.moves, forfeits, across_rounds=True):
        if move and line.positions[-1].outcome is None:
            line.moves.append(move)
            line.positions.append(position)
        else:
            yield line
            line = Line([], [position])
    yield line


def _from_json(text: str) -> Iterator[Record]:
    """Objects one after another: on a line each, or indented or in an array as tools leave them."""
    decoder, number, end = json.JSONDecoder(), 1, 0
    opening = _JSON_OPENING.search(text)
    assert opening
    gap = _JSON_GAP.match(text, opening.start())
    while gap and gap.end() < len(text):
        number, start = number + text.count("\n", end, gap.end()), gap.end()
        try:
            document, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise InputError("this is not one whole JSON object").at(line=number) from None
        try:
            _require_known_format(document.get("format", FORMAT), number)
            record = _from_document(document, number)
        except (AttributeError, KeyError, TypeError):
            raise InputError(
                "this is not a game: it needs `start`, a position, and `moves`, a list"
            ).at(line=number) from None
        yield record
        gap, end = _JSON_GAP.match(text, end), start


def _from_document(document: dict[str, Any], number: int) -> Record:
    texts = [document.get(key) for key in ("game", "rules", "start", "match")]
    game, rules, start, match = (None if text is None else text.strip() for text in texts)
    moves = document["moves"]
    moves = moves if isinstance(moves, str) else " ".join(moves)
    forfeits = [(it["ply"], it["seat"]) for it in document.get("forfeits") or ()]
    roster_hash = (document.get("roster") or {}).get("hash")
    return Record(
        number, game, rules, roster_hash, start, moves, forfeits, _about_document(document), match
    )


def _from_pgn(lines: Iterable[str]) -> Iterator[Record]:
    tags: list[tuple[str, str]] = []
    body: list[str] = []
    first = 0
    for number, line in enumerate(lines, start=1):
        if line.startswith("["):
            found = _TAG.findall(line[:10_000])
            if not found:
                raise InputError('cannot read the tag: write it as [Name "value"]').at(line=number)
            if body:
                yield _from_tags(tags, body, first)
                tags, body = [], []
            first = first if tags else number
            tags += [(name.lower(), re.sub(r"\\(.)", r"\1", it).strip()) for name, it in found]
        elif tags and line and not line.startswith(("#", "%")):
            body.append(line)
    if tags:
        yield _from_tags(tags, body, first)


def _from_tags(tags: list[tuple[str, str]], body: list[str], line: int) -> Record:
    named = dict(tags)
    _require_known_format(named.get("format", FORMAT), line)
    text = re.sub(r"\{[^{}]*\}|[;#][^\n]*", " ", "\n".join(body))
    moves, *rest = _RESULT.split(text)
    if "".join(rest).strip():
        raise InputError(
            f"this game goes on after its result, with {''.join(rest).strip()!r:.40}: "
            "begin each game with its tags, and a comment with #"
        ).at(line=line)
    if not rest and named.get("result", "*") != "*":
        raise InputError(
            f"this game's moves do not end with its result, so it may be cut short: "
            f"if it is whole, add {named['result']:.20} after them"
        ).at(line=line)
    about = _about_tags(tags)
    return Record(
        line,
        named.get("game"),
        named.get("rules"),
        named.get("rosterhash"),
        named.get("start") or named.get("fen"),
        re.sub(r"[!?]+|\$\d+", "", moves),
        [(it["ply"], it["seat"]) for it in about.forfeits],
        about,
        named.get("match"),
    )


def _from_standard(game: PgnGame) -> Record:
    tags, variant = game.tags, _variant(game.tags)
    fault = None
    if variant not in _STANDARD + _CHESS960:
        fault = f"it has the variant {tags['variant']!r:.40}: Plyworks has chess and Chess960"
    elif tags.get("setup") == "1" and not tags.get("fen"):
        fault = "it has the tag SetUp, but no FEN"
    if fault:
        raise in_game(InputError(fault), game.number).at(line=game.line)
    result = tags.get("result", "*").replace("–", "-")
    reason = "" if result == "*" else tags.get("reason") or tags.get("termination") or "recorded"
    number, plies = (_number(tags[it]) if it in tags else None for it in ("index", "openingplies"))
    players = [tags.get("white", "White"), tags.get("black", "Black")]
    winner = {"1-0": 1, "0-1": 2}.get(result)
    about = About(number, players, plies or 0, winner, reason, [], [], None)
    rules = "chess960" if variant in _CHESS960 else None
    return Record(
        game.line, "chess", rules, None, tags.get("fen"), game.moves, [], about, None, game
    )


def _require_known_format(version: object, line: int) -> None:
    found = re.fullmatch(r"([0-9]{1,9})(?:\.0)?", str(version))
    if not found:
        raise InputError(f"the format must be a whole number, not {version!r:.20}").at(line=line)
    if int(found[1]) > FORMAT:
        raise InputError(
            f"this record has format {found[1]}, and this release reads up to "
            f"format {FORMAT}: upgrade Plyworks"
        ).at(line=line)
