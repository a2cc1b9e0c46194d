"""Every kind's result is presented once, and both drawers say what its blocks say."""

import gzip
import json
from xml.etree import ElementTree

import msgpack
import pytest

import plyworks
from plyworks import kinds
from plyworks.kinds.analysis.view import present_page
from plyworks.present import blocks as make
from plyworks.present import html
from plyworks.terminal.output import show
from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.leagues.ground import stored_sample
from tests.release.redis_sample import SAMPLES
from tests.tournaments.conftest import stage  # noqa: F401
from tests.tournaments.stage import movers, tournament

MARKUP = '<img src=x onerror="alert(1)"> [bold]&amp; :smile: \x1b[2J'
STORED = [
    job
    for name, path in SAMPLES.items()
    if "6973dea" in path.name
    for job in msgpack.unpackb(gzip.decompress(path.read_bytes()))["done"]
]
ROUND = {"games": 200, "match_games": 50, "score": 0.6, "elo": 70.0, "elo_95": 40.0}
TRAINED = {
    "games": 400,
    "positions": 9_000,
    "improved": True,
    "closing_match": ROUND,
    "rounds": [ROUND | {"kept": kept, "total_elo": 70.0} for kept in (True, False)],
}
RESULTS = [*((job["kind"], job["result"]) for job in STORED), ("train", TRAINED)]
RESULTS.append(("league", stored_sample()["result"]))


def texts(blocks, with_details):
    for block in blocks:
        if block["type"] == "section" and (with_details or not block["detail"]):
            yield from texts(block["blocks"], with_details)
        elif block["type"] == "note":
            yield make.plain(*block["text"])
        elif block["type"] == "facts":
            yield from (make.plain(*it["text"]) for it in block["facts"])
        elif block["type"] == "table":
            yield from (make.plain(cell) for row in block["rows"] for cell in row)


def parsed(markup):
    return ElementTree.fromstring(f"<body>{markup.replace('<br>', ' ')}</body>")


def draw_both(blocks, capsys):
    """Checks that neither drawer loses a text, and returns what each has drawn."""
    assert json.loads(json.dumps(blocks, allow_nan=False)) == blocks
    show(*blocks)
    printed, page = capsys.readouterr().out, "".join(parsed(html.draw(blocks)).itertext())
    assert [it for it in texts(blocks, False) if it not in printed] == []
    assert [it for it in texts(blocks, True) if it not in page] == []
    return printed, page


def test_every_kind_has_a_sample():
    assert {kind for kind, _ in RESULTS} == set(kinds.KINDS)


@pytest.mark.parametrize(("kind", "result"), RESULTS, ids=[kind for kind, _ in RESULTS])
def test_a_stored_result_is_drawn_by_both_drawers(kind, result, capsys):
    blocks = kinds.present(kind, result)
    printed, page = draw_both(blocks, capsys)
    assert printed.strip() and "\n\n\n" not in printed
    assert page in "".join(parsed(plyworks.show(result)._repr_html_()).itertext())


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("round-robin", "Score against"),
        ("swiss", "Pairing"),
        ("knockout", "wins the knockout."),
        ("sprt", "Log-likelihood ratio"),
    ],
)
def test_every_tournament_format_is_drawn(stage, form, said, capsys):  # noqa: F811
    players = movers(2 if form == "sprt" else 3)
    result = stage.play(tournament(format=form, pairs=2, players=players)).result
    assert said in draw_both(kinds.present("tournament", result), capsys)[1]


def test_a_page_of_an_analysis_links_each_row_to_its_position():
    review = next(result for _, result in RESULTS if "thrown_wins" in result)
    page = review | {"skipped_positions": 50, "total_positions": 90}
    blocks = present_page(page, at=51)
    [board] = [it for it in blocks if it["type"] == "board"]
    assert board["where"]["position"] == review["positions"][1]["position"]
    assert [row[0]["link"]["entry"] for row in blocks[-1]["blocks"][0]["rows"]] == [50, 51]


def test_a_review_that_is_cut_short_clears_nobody(capsys):
    review = next(result for _, result in RESULTS if "thrown_wins" in result)
    quiet = {"threw_win": False, "undecided": False}
    entries = [it | {"played": it["played"] | quiet} for it in review["positions"]]
    whole = review | {"positions": entries, "thrown_wins": [], "undecided": []}
    assert "No win" in draw_both(kinds.present("analyse", whole), capsys)[0]
    cut = draw_both(kinds.present("analyse", whole | {"total_positions": 9}), capsys)
    assert "No win" not in "".join(cut)
    assert "7 more, which --json gives" in cut[0] and "7 more, which to_pandas gives" in cut[1]


def every_block(text):
    cell = make.span(text, "good", hint=text, link={"players": [text, text]})
    return [
        make.section(text, make.note(text, cell, tone="warn"), make.note(text, tone="code")),
        make.facts((text, text, cell)),
        make.table([text, f">{text}"], [[text, cell]]),
        make.line_chart(text, text, {text: [(0, 1), (1, 2)], "dots": [(1, 1, 0.5)]}, {text: 3}),
        make.interval_chart(text, [(text, -1, 2), ("other", 1, None)]),
        make.share_chart(text, {text: 1}),
    ]


def test_a_users_text_stays_text_in_the_terminal(capsys):
    show(*every_block(MARKUP))
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    show(*every_block("harmless"))
    expected = capsys.readouterr().out.count("harmless")
    assert printed.count(MARKUP.replace("\x1b", "\ufffd")) == expected > 10


def test_a_users_text_stays_text_in_html():
    def shape(text):
        page = parsed(html.draw(every_block(text), lambda link: {"title": link["players"][0]}))
        return [(it.tag, sorted(it.attrib)) for it in page.iter()]

    assert shape(MARKUP.replace("\x1b", "")) == shape("harmless")


def test_charts_without_points_or_without_spread_are_drawn(capsys):
    charts = [
        make.line_chart("empty", "pairs", {"none": []}),
        make.line_chart("flat", "pairs", {"level": [(0, 5), (1, 5)]}),
        make.interval_chart("even", [("a", 0, 0)]),
        make.share_chart("nothing", {"a": 0}),
    ]
    printed, page = draw_both(charts, capsys)
    assert "▁▁" in printed and "flat" in page and "nan" not in html.draw(charts)
