"""What `plyworks test` says of its two revisions."""

import pytest

from plyworks import kinds
from plyworks.submitting.tournament_file import submit_tournament
from plyworks_engine.errors import InputError
from tests.players.company import EXAMPLES, needs_sandbox
from tests.support.repositories import commit, git


@pytest.fixture
def repository(tmp_path):
    for name in ("old", "new"):
        (tmp_path / "bot.py").write_text(name)
        commit(tmp_path)
        git(tmp_path, "tag", name)
    return tmp_path


def submitted(repository, new, old):
    """The job, and its notes, which the terminal was told too."""
    player, told = {"git": repository, "command": "python bot.py", "depth": 1}, []
    job = submit_tournament(
        lambda it: kinds.prepare(it.pop("kind"), it),
        {"game": "kamisado", "players": [player]},
        revisions=(new, old),
        tell=told.append,
    )
    notes = job.settings.get("input_notes", [])
    assert told == [f"note: {it}" for it in notes]
    return job, " ".join(notes)


def test_uncommitted_edits_are_named_and_make_no_other_job(repository):
    (repository / "untracked").touch()
    clean, notes = submitted(repository, "new", "old")
    assert not notes
    (repository / "bot.py").write_text("newer")
    edited, notes = submitted(repository, "new", "old")
    assert "uncommitted edits to 'bot.py'" in notes and edited.digest() == clean.digest()


def test_two_names_for_one_commit_are_refused(repository):
    (repository / "bot.py").write_text("newer")
    with pytest.raises(InputError, match=r"are the same commit.*edits to 'bot\.py'.*name twice"):
        submitted(repository, "HEAD", "new")


def test_a_bot_may_meet_itself_and_is_told_so(repository):
    git(repository, "commit", "--allow-empty", "-m", "Change nothing")
    for new in ("new", "HEAD"):
        assert "against itself" in submitted(repository, new, "new")[1]


def test_a_base_that_is_no_ancestor_is_named(repository):
    git(repository, "checkout", "-b", "idea", "old")
    (repository / "bot.py").write_text("idea")
    commit(repository)
    for place in (repository, repository.as_uri()):
        assert (
            "'new' is no ancestor of 'idea': 'idea' lacks 1" in submitted(place, "idea", "new")[1]
        )


@needs_sandbox
def test_exit_code_is_0_only_for_h1_and_typed_openings_count_from_here(cluster, tmp_path):
    bot = (EXAMPLES / "ugi_bot.py").read_text()
    for name, move in (("old", '"resign"'), ("new", "moves[0]")):
        (tmp_path / "bot.py").write_text(bot.replace("random.choice(moves)", move))
        commit(tmp_path)
        git(tmp_path, "tag", name)
    (tmp_path / "ci").mkdir()
    (tmp_path / "ci" / "t.toml").write_text(
        'game = "kamisado"\nelo0 = 0\nelo1 = 200\n'
        '[[players]]\ncommand = "python3 bot.py"\ntime = 60\n'
    )
    (tmp_path / "first.txt").write_text("d1d2\n")

    def run(*arguments, status):
        arguments = ("test", *arguments, "--file", "ci/t.toml", "--exit-code")
        return cluster.json(*arguments, status=status, cwd=tmp_path)

    assert run("new", "old", status=0)["result"]["sprt"]["verdict"] == "H1"
    assert run("old", "new", status=1)["result"]["sprt"]["verdict"] == "H0"
    capped = run("new", "old", "--pairs", 1, "--openings", "first.txt", status=1)
    assert capped["state"] == "done" and capped["result"]["sprt"]["verdict"] not in ("H0", "H1")
    assert [it["moves"][0] for it in cluster.client.job(capped["id"]).games()] == ["d1d2"] * 2
    assert "--detach" in run("new", "old", "--detach", status=2)["error"]
