"""Git repositories, as a bot's author has them."""

import shutil
import subprocess

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs git")
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    command = ["git", "-C", str(folder), *author, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    """Everything in the folder. Returns the commit's hash."""
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Change the bot")
    return git(folder, "rev-parse", "HEAD")
