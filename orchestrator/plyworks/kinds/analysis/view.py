"""Presents an analysis: a board for one position, and tables for moves, games and lists."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plyworks.inputs.matches import read_position
from plyworks.present.analysts import analyst_line, value_or_claim
from plyworks.present.blocks import (
    Block,
    Board,
    Text,
    details,
    facts,
    note,
    omitted,
    section,
    span,
    table,
    where_of,
)
from plyworks.present.words import (
    counted,
    forfeit_text,
    proof_goal,
    proof_progress,
    undecided_text,
    value_span,
    value_text,
)
from plyworks.records.notation import Notation, spell, spell_line
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.api.match_position import advance
from plyworks_engine.games import open_game

Document = Mapping[str, Any]

_LONGEST_LIST = 1_000
_MISTAKE = 100  # Of an outside engine's score: about a pawn in chess.
_NOTHING_THROWN = "No win was thrown away."
_OPEN_IT = "Open it on the analysis board"
_RAISE_THE_LIMIT = "A higher limit may decide more."
_REVIEW_HEADERS = [">#", ">Seat", "Played", "Its value", "Best", "Its value", ""]
_STATES = {"proved": "yes", "refuted": "no", "searching": "being searched", "open": "open"}


def present(result: Document) -> list[Block]:
    """Presents the positions one after another, for a reader who cannot choose between them."""
    held, writer = result["positions"], _Writer(result)
    entries, total = held[:_LONGEST_LIST], result.get("total_positions", len(held))
    if "thrown_wins" in result:
        games = _first_games(held)
        entries = [entry for moves in games for entry in moves]
        is_cut = len(entries) == len(held) < total  # The last game may go on.
        blocks = [writer.review(it, not (is_cut and it is games[-1])) for it in games]
        if (
            len(entries) < total
        ):  # Positions that are not at hand may be pending, so none is cleared.
            blocks.append(
                details(*(it for it in _review_totals(result) if it["type"] == "section"))
            )
        blocks += _forfeits(result)
    elif len(entries) == 1:
        blocks = [writer.board(entries[0]), *writer.verdict(entries[0])]
    elif "lines" in entries[0] or all("moves" in it for it in entries):
        verdicts = (block for entry in entries for block in writer.verdict(entry))
        blocks = [details(writer.listing(entries, 0)), *verdicts]
    else:
        blocks = [writer.listing(entries, 0)]
    blocks = [*_analyst_notes(result), *blocks]
    return [*blocks, omitted(total - len(entries))] if len(entries) < total else blocks


def present_page(result: Document, at: int, is_running: bool = False) -> list[Block]:
    """Presents one page of the positions as a list, and the one with the index `at` in full."""
    entries, writer = result["positions"], _Writer(result)
    skipped = result.get("skipped_positions", 0)
    blocks = list(_analyst_notes(result))
    blocks += _review_totals(result, is_running) if "thrown_wins" in result else ()
    blocks += _forfeits(result)
    if 0 <= at - skipped < len(entries):
        *moves, verdict = writer.verdict(entries[at - skipped])
        blocks += [writer.board(entries[at - skipped]), verdict, *moves]
    if "thrown_wins" in result or result.get("total_positions", len(entries)) > 1:
        blocks.append(writer.listing(entries, skipped))
    return blocks


def _analyst_notes(result: Document) -> Iterator[Block]:
    if analyst := result.get("analyst"):
        yield note(analyst_line(analyst))
        yield from (note(it, tone="warn") for it in analyst["warnings"])


def _first_games(entries: Sequence[Document]) -> list[list[Document]]:
    """Whole games, since each gets a verdict. The rounds of a match share their line."""
    games: list[list[Document]] = []
    for listed, entry in enumerate(entries):
        if entry["played"]["number"] == 1:
            if listed >= _LONGEST_LIST:
                break
            games.append([])
        games[-1].append(entry)
    return games


def _review_totals(result: Document, is_running: bool = False) -> Iterator[Block]:
    """What a review found in all its games, including those whose positions are not at hand."""
    thrown, undecided = result["thrown_wins"], result.get("undecided", ())
    is_running = is_running or any(it["pending"] for it in result["positions"])
    if thrown:
        games = counted(len({it["line"] for it in thrown}), "game")
        extent = " so far" * is_running + (f", in {games}" if thrown[0]["line"] else "")
        headline = f"{counted(len(thrown), 'win')} thrown away{extent}."
        yield _findings("Wins thrown away", headline, [_thrown_link(result, it) for it in thrown])
    if "analyst" in result:  # It proves nothing, so nearly every move is undecided.
        return
    if undecided and not is_running:
        moves = counted(sum(len(it["numbers"]) for it in undecided), "move")
        sentences = [_place(it) + undecided_text(it["numbers"]) for it in undecided]
        yield _findings("Undecided moves", f"{moves} left undecided. {_RAISE_THE_LIMIT}", sentences)
    if not (thrown or undecided or is_running):
        yield note(_NOTHING_THROWN, tone="good")


def _forfeits(result: Document) -> Iterator[Block]:
    if forfeits := result.get("forfeits"):
        headline = f"{counted(len(forfeits), 'player')} left a game before its end."
        yield _findings("Forfeits", headline, [_forfeit_link(result, it) for it in forfeits])


def _forfeit_link(result: Document, forfeit: Document) -> Text:
    seat, player = forfeit["seat"], forfeit["player"]
    who = f"{player} (seat {seat})" if player else f"Seat {seat}"
    ply = forfeit["ply"]
    when = f"after {counted(ply, 'ply', 'plies')}" if ply else "before the first move"
    sentence = f"{_place(forfeit)}{who} {forfeit_text(forfeit['reason'])} {when}."
    return span(sentence, hint=_OPEN_IT, link={"board": where_of(result, forfeit["position"])})


def _findings(title: str, headline: str, sentences: Sequence[Text]) -> Block:
    if len(sentences) > _LONGEST_LIST:
        headline += f" The first {_LONGEST_LIST:,} are listed."
    listed = table([""], ([it] for it in sentences[:_LONGEST_LIST]))
    return section(title, note(headline, tone="warn"), listed)


def _thrown_link(result: Document, thrown: Document) -> Text:
    sentence = _place(thrown) + _thrown(thrown, thrown["move"], thrown["best_move"])
    if "position" not in thrown:  # As in a result that was saved to a file without it.
        return sentence
    where = where_of(result, thrown["position"])
    where["moves"] = [thrown["move"]]
    return span(sentence, hint=_OPEN_IT, link={"board": where})


def _place(finding: Document) -> str:
    line = f"The game on line {finding['line']}. " if finding["line"] else ""
    return line + (f"Round {finding['round']}. " if finding.get("round") else "")


def _thrown(played: Document, move: str, best: str) -> str:
    when = f"with move {played['number']}, {move}"
    return f"Seat {played['seat']} threw the win away {when}: {best} wins."


class _Writer:
    """Knows the result's game, which it needs to write moves in the chosen notation."""

    def __init__(self, result: Document) -> None:
        variant = Variant(result["game"], result.get("rules"), result.get("roster_text"))
        self._result, self._game = result, open_game(variant)
        self._notation: Notation = result.get("notation", "squares")

    def board(self, entry: Document) -> Block:
        where = where_of(self._result, entry["position"])
        board: Board = {"type": "board", "where": where, "best_move": entry["best_move"]}
        if entry.get("moves"):
            board["values"] = entry["moves"]
        return board

    def verdict(self, entry: Document) -> Iterator[Block]:
        position = self._position(entry)
        tables = {"fills": "The next round", "moves": "Every move", "lines": "The best moves"}
        if key := next(filter(entry.get, tables), None):
            is_fill = entry[key][0]["move"] in self._game.round_choices
            rows = [self._move_row(position, it) for it in entry[key]]
            yield section(
                tables[key], table(["Fill" if is_fill else "Move", "Value", "Then"], rows)
            )
        if proof := entry.get("proof"):
            yield self._proof(position, proof)
        score = None
        if match := entry.get("match"):
            points = " – ".join(map(str, match["points"]))
            score = details(facts((f"Match to {match['target']}", points)))
        yield section(_headline(entry), facts(*self._facts(entry)), score)

    def listing(self, entries: Sequence[Document], first: int) -> Block:
        """A row for each entry. `first` is the index of the first one in the whole analysis."""
        if "thrown_wins" in self._result:
            title, headers = "The moves played", _REVIEW_HEADERS
            rows = [self._review_row(it)[0] for it in entries]
            if any(it["line"] for it in entries):
                headers = [">Game on line", *headers]
                rows = [(str(it["line"]), *row) for it, row in zip(entries, rows, strict=True)]
        else:
            title, headers = "Positions", [">Line", "Position", "Value", "Best line"]
            rows = [
                (str(it["line"]), span(it["position"], "code"), value_or_claim(it), self._line(it))
                for it in entries
            ]
            if any(known := [_known(it) for it in entries]):
                headers = [*headers, "Proved before"]
                cells = [
                    value_text(it) + self._by(entry, it) if it else ""
                    for entry, it in zip(entries, known, strict=True)
                ]
                rows = [(*row, cell) for row, cell in zip(rows, cells, strict=True)]
        linked = [
            (span(label, link={"entry": index}), *rest)
            for index, (label, *rest) in enumerate(rows, start=first)
        ]
        return section(title, table(headers, linked))

    def review(self, entries: Sequence[Document], is_whole: bool) -> Block:
        rows, remarks = zip(*map(self._review_row, entries), strict=True)
        verdicts = [note(it, tone="warn") for it in remarks if it]
        if any(entry["pending"] or entry["played"]["score"] is None for entry in entries):
            verdicts.append(note("Some of the moves are not valued yet."))
        elif "analyst" in self._result:
            if is_whole and not verdicts:
                verdicts.append(note(f"No move lost {_MISTAKE} or more by the engine's scores."))
        elif undecided := [
            it["played"]["number"] for it in entries if it["played"].get("undecided")
        ]:
            verdicts.append(note(f"{undecided_text(undecided)} {_RAISE_THE_LIMIT}"))
        if is_whole and not verdicts:
            verdicts.append(note(_NOTHING_THROWN, tone="good"))
        moves = table(_REVIEW_HEADERS, rows)
        return section("The moves played", _game_title(entries[0]), moves, *verdicts)

    def _review_row(self, entry: Document) -> tuple[tuple[str, *tuple[Text, ...]], str]:
        """A played move's row, and a sentence about it if it was a mistake."""
        played, position = entry["played"], self._position(entry)
        move, best = (
            it and spell(position, it, self._notation)
            for it in (played["move"], entry["best_move"] or "")
        )
        is_as_good = played["score"] is not None and played["score"] == entry["score"]
        remark, verdict = span("best" if is_as_good or move == best else ""), ""
        # Our own reviews list their undecided moves by ply, so their rows count alike.
        on_the_sheet = "analyst" in self._result and ChessFiles.of(self._game).move_number(position)
        if played["threw_win"]:
            remark, verdict = span("threw the win away", "bad"), _thrown(played, move, best)
        elif "analyst" in self._result:
            if loss := _loss(entry):
                remark, when = span(f"lost {loss}", "warn"), f"with move {played['number']}, {move}"
                when = f"with move {on_the_sheet} {move}" if on_the_sheet else when
                verdict = f"Seat {played['seat']} lost {loss} {when}: {best} is better."
        elif played.get("undecided"):
            remark = span("undecided", "muted")
        elif lost := played.get("lost_points"):
            cost, when = counted(lost, "point"), f"with move {played['number']}, {move}"
            remark = span(f"cost {cost}", "warn")
            verdict = f"Seat {played['seat']} gave up {cost} {when}: {best} is better."
        # With the towers as well, a row would not fit a terminal.
        own, most = (value_or_claim({**it, "tower": None}) for it in (played, entry))
        number = on_the_sheet or str(played["number"])
        return (number, str(played["seat"]), move, own, best, most, remark), verdict

    def _facts(self, entry: Document) -> Iterator[tuple[str, *tuple[Text, ...]]]:
        yield "Position", span(entry["position"], "code")
        if entry["outcome"]:
            yield "Outcome", self._line(entry)
            if entry.get("fills"):
                yield "Best fill", f"{entry['fills'][0]['move']}, for the winner"
            return
        if entry["proved"] == "draw" and not entry["pv"]:
            yield "Outcome", "a draw (repetition)"
            return
        search, depth = self._result["search"], entry["depth"]
        if search != "score" and not entry["proved"]:
            within = (
                f": nothing is forced within {depth} plies" if search == "solve" and depth else ""
            )
            yield "Value", f"not proved{within}"
        else:
            reached = f" at depth {depth}" if depth and not entry["proved"] else ""
            yield "Value", value_or_claim(entry), f" for seat {entry['seat']}{reached}"
        if known := _known(entry):
            yield "Proved before", value_span(known), self._by(entry, known)
        where = where_of(self._result, entry["position"])
        where["moves"] = _best_line(entry)
        hint = "Play through the best line"
        yield "Best line", span(self._line(entry), hint=hint, link={"board": where})
        if speed := entry.get("nodes_per_second"):
            yield "Speed", f"{speed:,} nodes a second, on {counted(entry['workers'], 'worker')}"

    def _by(self, entry: Document, known: Document) -> str:
        move = known["best_move"]
        return f", by {spell(self._position(entry), move, self._notation)}" if move else ""

    def _proof(self, position: Position, proof: Document) -> Block:
        rows = [
            (spell(position, it["move"], self._notation), _STATES[it["state"]], f"{it['nodes']:,}")
            for it in proof["moves"]
        ]
        return section(
            "The proof so far",
            facts(("Question", f"Is it {proof_goal(proof)}?"), ("Progress", proof_progress(proof))),
            table(["Move", "Answer after it", ">Nodes"], rows),
            note(proof["note"], tone="warn") if proof["note"] else None,
        )

    def _position(self, entry: Document) -> Position:
        return read_position(self._game, entry["position"])

    def _line(self, entry: Document) -> str:
        if outcome := entry["outcome"]:
            return _ending(outcome)
        return spell_line(self._position(entry), _best_line(entry), self._notation)

    def _move_row(self, position: Position, valued: Document) -> tuple[Text, ...]:
        move, rest = valued["move"], _best_line(valued)[1:]
        then = spell_line(advance(position, move), rest, self._notation)
        return spell(position, move, self._notation), value_or_claim(valued), then


def _known(entry: Document) -> Document | None:
    """What was proved before, if the search has not found as much."""
    known: Document | None = entry.get("known")
    return known if known and not (entry["proved"] and entry["plies"] == known["plies"]) else None


def _loss(entry: Document) -> str:
    """What an outside engine thinks that the played move lost, if that is worth a remark."""
    played = entry["played"]
    if played.get("lost_score", 0) < _MISTAKE or not entry["best_move"]:
        return ""
    if (entry["mate"] or 0) > 0 or entry["proved"] == "win":
        return "" if (played["mate"] or 0) > 0 else "a claimed mate"
    if (played["mate"] or 0) < 0 or played["proved"] == "loss":
        return "" if entry["mate"] else "its defence against a claimed mate"
    return f"{played['lost_score']:,}"


def _best_line(valued: Document) -> list[str]:
    return list(valued.get("points_pv") or valued["pv"])


def _ending(outcome: Document) -> str:
    who = "a draw" if outcome["winner"] is None else f"seat {outcome['winner']} has won"
    return f"{who} ({outcome['reason']})"


def _headline(entry: Document) -> str:
    if entry["outcome"]:
        ending = _ending(entry["outcome"])
        return ending[0].upper() + ending[1:]
    if entry["proved"] == "draw":
        return "A draw with best play"
    if entry["proved"]:
        return (
            f"Seat {entry['seat']} {'wins' if entry['proved'] == 'win' else 'loses'} with best play"
        )
    is_waiting = entry["score"] is None and entry["pending"]
    return "Not valued yet" if is_waiting else f"Seat {entry['seat']} to move"


def _game_title(first: Document) -> Block | None:
    place = "" if first["line"] is None else f" on line {first['line']}"
    if match := first.get("match"):
        score = "-".join(map(str, match["points"]))
        return note(f"Round {match['round']} of the match{place}, at {score}:")
    return note(f"The game{place}:") if place else None
