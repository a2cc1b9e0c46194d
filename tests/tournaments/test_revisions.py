"""What `plyworks test` says of its two revisions."""

import pytest

from plyworks.jobs import kinds
from plyworks.tournaments.file import submit_tournament
from plyworks_engine.errors import InputError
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
