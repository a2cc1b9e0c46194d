"""Every command's help shows what was written for it."""

import re

import typer
from typer.testing import CliRunner

from plyworks.cli.main import app


def commands(group, *path):
    for name, command in group.commands.items():
        yield (*path, name), command
        if hasattr(command, "commands"):
            yield from commands(command, *path, name)


def shown(*path):
    printed = CliRunner().invoke(app, [*path, "--help"], env={"COLUMNS": "400"}).output
    return re.sub(r"\x1b\[[\d;]*m", "", printed)


def test_no_help_loses_bracketed_text_or_gives_two_defaults():
    bracketed = 0
    for path, command in commands(typer.main.get_command(app)):
        printed = shown(*path)
        for it in (command, *command.params):
            for text in re.findall(r"\[+[^][]+\]+", it.help or ""):
                bracketed += 1
                assert text in printed, path
        for line in printed.splitlines():
            assert len(re.findall(r"\bdefault\b", line, re.IGNORECASE)) <= 1, (path, line)
    assert bracketed >= 4


def test_a_tests_pairs_are_those_of_an_sprt():
    assert re.search(r"--pairs .* The default is 20,000\.", shown("test"))
