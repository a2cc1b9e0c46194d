import json
import tomllib  # noqa: TID251

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import Client
from plyworks_engine.api.toml_text import parse_toml
from plyworks_engine.errors import InputError
from plyworks_engine.games.specdescent.roster import parse_roster
from plyworks_workers.players.outside.permission import read_bots

COSTLY = {
    "dotted key": ("a." * 20_000 + "a=1", "a key is nested too deeply"),
    "quoted parts": ("\"a\" . 'b'." * 5_000 + "a=1", "a key is nested too deeply"),
    "dotted table": ("[" + "a." * 20_000 + "a]", "a key is nested too deeply"),
    "inline table": ("x = {" + "a." * 20_000 + "a=1}", "a key is nested too deeply"),
    "brackets": ("x = " + "[{a=" * 10_000, "brackets are nested too deeply"),
    "number": ("x = 0x" + "f" * 90_000, "longer than 200 characters"),
    "tables": ("x = [" + "{}," * 30_000 + "]", "limit of 20,000 keys and tables"),
}
READERS = {
    "roster": lambda path: parse_roster(path.read_text()),
    "tournament": lambda path: Client(home=path.parent).tournament(path),
    "bots": read_bots,
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("kind", COSTLY)
def test_every_reader_refuses_costly_toml_before_parsing_it(tmp_path, monkeypatch, reader, kind):
    text, message = COSTLY[kind]
    monkeypatch.delattr(tomllib, "loads")
    (path := tmp_path / "file.toml").write_text(f"# It's \"first.\ny = '''\n'''\n{text}\n")
    with pytest.raises(InputError, match=f"line 4: .*{message}"):
        READERS[reader](path)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["'", '"', "\\", "#", "\n", "[" * 20, "a." * 20]), max_size=6))
def test_texts_and_comments_count_toward_no_limit_and_hide_nothing(pieces):
    text = "".join(pieces)
    for quoted in (json.dumps(text), f'"""{text}"""', f"'''{text}'''", f"'{text}'", f"1 #{text}"):
        try:
            expected = tomllib.loads(f"x = {quoted}\n")
        except tomllib.TOMLDecodeError:
            continue
        assert parse_toml(f"x = {quoted}\n") == expected
        with pytest.raises(InputError, match="a key is nested too deeply"):
            parse_toml(f"x = {quoted}\n" + "b." * 16 + "b = 1")
