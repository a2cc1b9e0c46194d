"""What a release has promised stays."""

from tests.release.surface import documented, pinned, surface


def test_nothing_public_has_gone_or_changed():
    assert sorted(pinned() - surface()) == []


def test_everything_that_the_docs_show_is_pinned():
    new = documented(surface()) - pinned()
    assert sorted(new) == [], "if meant, run python -m tests.release.surface"
