"""What an analysis refuses, and the files that it reads like clean ones. No cluster is needed."""

import pytest

from plyworks import Client, InputError, kinds
from plyworks.inputs.text_files import read_text

CLEAN = "d1d5\nd1d5 a8a7\nob1ky1g1/1p3rNG/8/8/Y7/7n/7O/2R1KPB1 2 y\n"


def searches(path, **fields):
    fields = {"game": "kamisado", "positions": read_text(path), "depth": 2} | fields
    return kinds.prepare("analyse", fields).inputs["searches:0"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "shogi"}, "kamisado"),
        ({"rules": "tournament"}, "official"),
        ({"moves": "a1a5 a8a7"}, r"move 2: .*a8a7.*tower"),
        ({"moves": "a1a5 hello"}, r"move 2: .*hello"),
        ({"position": "8/8/8/8/8/8/8/8 1 -"}, "position"),
        ({"depth": 121}, "depth must be at most 120"),
        ({"nodes": -5}, "nodes must be at least 1"),
        ({"time": float("nan")}, "time must be a finite"),
        ({"depth": 3, "solve": True}, "depth and solve cannot go together"),
        ({"dept": 3}, "unknown key 'dept': did you mean 'depth'"),
        ({"priority": 101}, "priority"),
        ({"review": True}, "nothing to review"),
        ({"positions": ["# nothing", ""]}, "no position"),
        ({"positions": ["d1d5", "", "d1d9"]}, "line 3: move 1"),
        ({"positions": ["startpos", "d1d5"]}, "line 1: move 1"),
        ({"positions": ["pass", "d1d5"]}, "line 1: move 1"),
        ({"positions": ["d1d5"] * 1_000_001}, "at most 1,000,000"),
        ({"kind": "analysis"}, "unknown job kind"),
    ],
)
def test_a_wrong_job_is_refused_before_any_cluster_starts(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        Client(home=tmp_path / "home").submit({"kind": "analyse", "game": "kamisado"} | fields)
    assert not (tmp_path / "home").exists()


def test_an_error_in_a_file_names_the_file_and_its_line(tmp_path):
    path = tmp_path / "my positions.txt"
    path.write_text("# mine\r\nd1d5\r\n\r\nd1d5 d1d2\r\n")
    with pytest.raises(InputError, match=r"my positions\.txt, line 4: move 2"):
        Client(home=tmp_path / "home").analyse("kamisado", file=path)


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"PK\x03\x04\0\0"])
def test_a_binary_file_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "file")


def test_an_endless_file_is_refused_at_the_limit():
    with pytest.raises(InputError, match="larger than the limit of 1,000 bytes"):
        read_text("/dev/zero", max_bytes=1000)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"# Ouvertures d’été\n\n{CLEAN}\n\n".encode(),
        f"My favourite openings\n\n{CLEAN}".encode(),
        f"Positions, March 2026\nposition\n{CLEAN}".encode(),
        CLEAN.replace("\n", " ;;\n  ").encode(),
        "".join(f'"{line}"\n' for line in CLEAN.splitlines()).encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace("d1d5", "1. D1-D5").encode(),
        CLEAN.replace("d1d5 ", "d1 d5, ").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "clean").write_text(CLEAN)
    (tmp_path / "saved").write_bytes(saved)
    assert searches(tmp_path / "saved") == searches(tmp_path / "clean")


@pytest.mark.parametrize("first", ["d1d9", "d1d5 oops", "Purple Left 55", "8/8/8 1 -", "resign d1"])
def test_a_mistyped_first_line_is_not_taken_for_a_title(tmp_path, first):
    (tmp_path / "file").write_text(f"{first}\n{CLEAN}")
    with pytest.raises(InputError, match="line 1"):
        searches(tmp_path / "file")
