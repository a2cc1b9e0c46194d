"""What follows from a job's model: its commands, its stored options, its errors' places."""

import pickle

import pytest
import typer

from plyworks import Client, InputError, kinds
from plyworks.cli.main import app
from plyworks.jobs.option_help import keys_of
from plyworks.kinds import KINDS
from plyworks.submitting.tournament_file import submit_tournament
from tests.support.specifications import BOOK, BRIEF, SELFPLAY, TOURNAMENT
from tools.option_tables import DOCS, with_current_tables

PLAYERS = TOURNAMENT["players"]


def prepare(specification):
    fields = dict(specification)
    fields.pop("priority", None)
    return kinds.prepare(fields.pop("kind"), fields)


@pytest.mark.parametrize("kind", KINDS)
def test_every_option_says_what_it_means(kind):
    assert [key.name for key in keys_of(kinds.find(kind).specification) if not key.text] == []


@pytest.mark.parametrize(
    ("kind", "words", "left_out"),
    [("analyse", ["analyse"], 0), ("selfplay", ["selfplay"], 0), ("book", ["book", "build"], 1)],
)
def test_a_command_has_its_models_options(kind, words, left_out):
    command = typer.main.get_command(app)
    for word in words:
        command = command.commands[word]
    arguments = {key.argument for key in keys_of(kinds.find(kind).specification)}
    assert len(arguments - {it.name for it in command.params}) == left_out


@pytest.mark.parametrize("page", sorted(DOCS.glob("*.md")), ids=lambda it: it.name)
def test_the_docs_tables_are_current(page):
    text = page.read_text()
    assert text.count("<!-- table:") == text.count("<!-- end -->")
    assert text == with_current_tables(text), "run python -m tools.option_tables"


def test_a_stale_table_is_written_anew():
    text = with_current_tables("a\n<!-- table: job -->\n| old |\n<!-- end -->\nb\n")
    assert "old" not in text and text.endswith("<!-- end -->\nb\n")
    assert "| `--priority N` | Higher goes first. From -100 to 100 | 0 |" in text


@pytest.mark.parametrize(
    ("specification", "key", "line"),
    [
        (BRIEF | {"depth": 0}, ("depth",), None),
        (BRIEF | {"dept": 1}, ("dept",), None),
        (BRIEF | {"game": "shogi"}, ("game",), None),
        (BRIEF | {"rules": "odd"}, ("rules",), None),
        (BRIEF | {"moves": "d1d9"}, ("moves",), None),
        (BRIEF | {"positions": ["d1d5", "", "d1d9"]}, ("positions",), 3),
        (BRIEF | {"positions": ['{"moves": ["d1d5"]}', "{"]}, ("positions",), 2),
        (BOOK | {"roots": ["d1d5", "d1d9"]}, ("roots",), 2),
        (BOOK | {"games": ["d1d5", "d1d9"]}, ("games",), 2),
        (SELFPLAY | {"openings": ["d1d5", "d1d9"]}, ("openings",), 2),
        (TOURNAMENT | {"players": [*PLAYERS, {"nodes": 1}]}, ("players", 2, "name"), None),
        (TOURNAMENT | {"format": "sprt", "sprt": {"beta": 1}}, ("sprt", "beta"), None),
        (TOURNAMENT | {"format": "sprt", "beta": 1}, ("beta",), None),
    ],
)
def test_an_error_has_its_place_as_data(specification, key, line):
    with pytest.raises(InputError) as refusal:
        prepare(specification)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (copy.key, copy.line, str(copy)) == (key, line, str(refusal.value))


def test_a_wrong_option_is_not_blamed_on_the_file(tmp_path):
    (tmp_path / "t.toml").write_text('game = "kamisado"\npairs = 2\n')
    with pytest.raises(InputError, match=r"^pairs must be at least 1"):
        submit_tournament(prepare, tmp_path / "t.toml", pairs=0)


def test_the_client_takes_a_field_that_its_signature_does_not_name(monkeypatch, tmp_path):
    monkeypatch.setattr(Client, "submit", lambda _, fields: prepare(fields))
    client = Client(home=tmp_path)
    assert client.build_book("kamisado", winners_only=True).settings["options"]["winners_only"]
    assert client.selfplay("kamisado", games=1, name="mine").title == "mine"
    with pytest.raises(InputError, match="did you mean 'depth'"):
        client.analyse("kamisado", dept=3)


@pytest.mark.parametrize(
    "specification",
    [BRIEF | {"all_moves": True}, BOOK, SELFPLAY, TOURNAMENT | {"format": "sprt", "elo1": 5}],
    ids=lambda it: it["kind"],
)
def test_a_stored_job_gives_its_model_back(rig, specification):
    job = rig.store.read(rig.store.submit(prepare(specification), 0, None))
    model = kinds.find(job.kind).specification
    given = model.check({k: it for k, it in specification.items() if k not in ("kind", "players")})
    assert model.restore(job.settings).model_dump(exclude={"rules"}) == given.model_dump(
        exclude={"rules"}
    )


def test_a_key_tells_options_apart(rig):
    submission = prepare(BRIEF)
    job_id = rig.store.submit(submission, 0, "mine")
    submission.settings["options"]["depth"] += 1
    with pytest.raises(InputError, match="a different job"):
        rig.store.submit(submission, 0, "mine")
    assert rig.store.submit(prepare(BRIEF), 0, "mine") == job_id
