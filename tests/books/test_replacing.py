"""No command that Plyworks prints or runs replaces a book that has changed since a job read it."""

import re
import shlex
import shutil

import pytest

from plyworks import InputError
from plyworks.books.saving import file_checksum, save_unless_changed
from plyworks.cli import book as book_commands
from plyworks.terminal.options import invocation
from tests.books.helpers import read, verdict_of
from tests.support.faults import await_progress


def printed_commands(text):
    return [shlex.split(it) for it in re.findall(r"`plyworks ([^`]+)`", " ".join(text.split()))]


def detached(cluster, *arguments):
    """The job, and the command that is printed to fetch its book."""
    [fetch] = printed_commands(cluster.run("book", *arguments, "--detach").stderr)
    return cluster.client.job(fetch[2]), fetch


def test_a_book_that_has_grown_since_is_spared_and_can_be_joined_with_the_jobs(
    cluster, grown, tmp_path
):
    path = shutil.copy(grown, tmp_path / "my book")
    job, fetch = detached(cluster, "extend", path, "--moves", "a1a2 c8c7", "--positions", 301)
    job.result()
    cluster.run("book", "extend", path, "--positions", 330)
    larger = path.read_bytes()
    for command in (fetch, [*fetch[:5], "--overwrite"]):
        refusal = cluster.run(*command, status=2).stderr
        assert path.read_bytes() == larger
    for command in printed_commands(refusal):
        cluster.run(*(tmp_path / it if it.endswith(".book") else it for it in command))
    ours, theirs, both = (read(tmp_path / it) for it in ("NEW.book", "my book", "BOTH.book"))
    assert both.entries.keys() == ours.entries.keys() | theirs.entries.keys()
    assert len(both.roots) == 2


def test_the_printed_command_writes_an_unchanged_book_and_again_as_the_job_goes_on(
    cluster, grown, tmp_path
):
    path = shutil.copy(grown, tmp_path / "book")
    job, fetch = detached(cluster, "extend", path, "--positions", 10**6)
    try:
        sizes = [300]
        for _ in range(2):
            await_progress(job, by=30)
            job.pause()
            sizes.append(cluster.json(*fetch)["positions"])
            job.resume()
    finally:
        job.cancel()
    assert sizes[0] < sizes[1] < sizes[2] == len(read(path).entries)
    assert verdict_of(path)["ok"]


def test_overwrite_at_submission_does_not_cover_what_is_written_later(cluster, grown, tmp_path):
    path = tmp_path / "book"
    path.write_text("worthless")
    options = ["--positions", 3, "--nodes", 50, "--out", path, "--overwrite"]
    job, fetch = detached(cluster, "build", "kamisado", *options)
    job.result()
    shutil.copy(grown, path)
    assert "has changed since" in cluster.run(*fetch, status=2).stderr
    assert path.read_bytes() == grown.read_bytes()
    assert cluster.json(*fetch[:5], "--overwrite")["positions"] == 3


@pytest.mark.parametrize("out", [None, "./book", "other"])
def test_a_waiting_command_spares_a_book_that_was_replaced_meanwhile(
    cluster, grown, proofs, tmp_path, monkeypatch, out
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(grown, "book")

    def wait_while_another_writes(job, _):
        job.result()
        shutil.copy(proofs["ladder"], out or "book")

    monkeypatch.setattr(book_commands, "await_end", wait_while_another_writes)
    monkeypatch.setattr(invocation, "client", lambda: cluster.client)
    with pytest.raises(InputError, match=r"The job keeps its book: `plyworks book fetch"):
        book_commands.extend("book", out, overwrite=True, positions=301)
    assert (tmp_path / (out or "book")).read_bytes() == proofs["ladder"].read_bytes()


def test_a_merge_spares_a_file_that_was_written_while_it_worked(tmp_path):
    path = tmp_path / "book"
    path.write_text("as it was read")
    as_read = file_checksum(path)
    path.write_text("newer")
    with pytest.raises(InputError, match="written in the meantime"):
        save_unless_changed(b"merged", path, as_read)
    assert path.read_text() == "newer"


def test_python_spares_a_book_that_has_grown_since(cluster, grown, tmp_path):
    path = shutil.copy(grown, tmp_path / "book")
    small, large = (
        cluster.client.build_book("kamisado", base=path, positions=n) for n in (301, 320)
    )
    for job in (small, large):
        job.result()
    large.save_book(path, overwrite=True)
    with pytest.raises(InputError, match="has changed since the job was submitted"):
        small.save_book(path, overwrite=True)
    assert len(read(path).entries) == 320
